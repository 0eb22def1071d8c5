#include "agones/match_host.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <orrery/host/messages.hpp>
#include <orrery/host/timers.hpp>

#include "agones/match_writes.hpp"
#include "base/log.hpp"

namespace orrery::server {
namespace {

/// A world that has restarted may never acknowledge the verdicts that it already has.
constexpr std::chrono::seconds acknowledgement_timeout{10};

void warn_if_refused(const Status& status, const std::shared_ptr<const Outcome>& outcome) {
  if (!status.ok()) return;
  for (const Verdict& verdict : outcome->verdicts) {
    if (verdict.outcome == Verdict::Outcome::accepted) continue;
    if (verdict.outcome == Verdict::Outcome::unread) continue;
    log::write(log::Level::warn, "the game did not accept Allocated", {{"cause", verdict.reason}});
  }
}

}  // namespace

void MatchHost::advance(const GameServer& server) {
  if (finishing_) return;
  const World& world = node_.state().world();
  const Type* const type = world.find_type("MatchLifecycle");
  if (type == nullptr) return warn_if_undeclared();
  const Value lifecycle = world.resource(*type);
  const auto known_server = std::get<std::string>(lifecycle.get("server"));
  // A match that ended on another GameServer, with the same volume, must not end this one.
  ended_ = std::get<bool>(lifecycle.get("ended")) &&
           (known_server.empty() || known_server == server.uid);
  const std::string allocation = server.allocation();

  if (known_server != server.uid) {
    write(set_lifecycle(server.uid, "", ended_));
  } else if (!allocation.empty() &&
             allocation != std::get<std::string>(lifecycle.get("allocation"))) {
    // After a crash between these two writes, the first one's request id makes it a retry.
    write(emit_allocated(server));
    write(set_lifecycle(server.uid, allocation, ended_));
    log::write(log::Level::info, "allocated", {{"name", server.name}, {"time", allocation}});
    quiet_since_.reset();
  } else if (ended_) {
    wind_down();
  }
}

void MatchHost::warn_if_undeclared() {
  const World& world = node_.state().world();
  if (world.find_type("Allocated") == nullptr && world.find_type("EndMatch") == nullptr) return;
  if (std::exchange(warned_undeclared_, true)) return;
  log::write(log::Level::warn,
             "Allocated and EndMatch do nothing, since no plugin calls declare_match");
}

void MatchHost::write(const std::shared_ptr<const Request>& request) {
  node_.write(codec_.decode_write(request, *node_.state().catalog(), host::Format::current),
              warn_if_refused);
}

// The quiet time lets the last frames and verdicts leave, and lets the events that follow from an
// Answer or a Disconnect send messages of their own.
void MatchHost::wind_down() {
  const Time now = Time::clock::now();
  if (!ended_at_) {
    ended_at_ = now;
    next_warning_ = now + std::chrono::seconds(2);
  }
  if (const std::string business = unfinished_business(); !business.empty()) {
    quiet_since_.reset();
    if (now < next_warning_) return;
    next_warning_ = now + std::chrono::minutes(1);
    return log::write(log::Level::warn, "the match has ended, but cannot shut down yet",
                      {{"cause", business}});
  }

  const StateMachine& state = node_.state();
  const std::uint64_t quiet_ticks =
      2 + static_cast<std::uint64_t>(state.game().config.tick_rate / 2);
  if (!quiet_since_) quiet_since_ = state.stamp().tick;
  if (state.stamp().tick < *quiet_since_ + quiet_ticks) return;

  const std::vector<PlayerHost::SessionInfo> sessions = node_.players().sessions();
  if (sessions.empty()) {
    if (!has_unacknowledged_verdicts() || now > *ended_at_ + acknowledgement_timeout) finish();
    return;
  }
  quiet_since_.reset();
  for (const PlayerHost::SessionInfo& session : sessions) {
    node_.kick_player(session.account, "the match is over", [](const Status&, const Stamp&) {});
  }
}

std::string MatchHost::unfinished_business() const {
  const StateMachine& state = node_.state();
  const std::vector<host::OutboxInfo> outboxes = host::list_outboxes(state.game().app);
  if (!outboxes.empty()) {
    return fmt::format("{} has not answered {} of its messages; see orreryctl worlds",
                       outboxes.front().world, outboxes.front().messages);
  }
  for (const Type* type : state.world().types()) {
    if (!type->name().starts_with("AnswerTo")) continue;
    if (host::list_timers(state.world(), {.type = type, .limit = 1}).matched == 0) continue;
    return fmt::format("the handler of {} has not committed; see orreryctl timers", type->name());
  }
  return "";
}

bool MatchHost::has_unacknowledged_verdicts() const {
  return std::ranges::any_of(node_.state().messaging().save().peers,
                             [](const auto& entry) { return !entry.second.verdicts.empty(); });
}

void MatchHost::finish() {
  // Another tick could accept a hand-off, which would then be deleted with the pod.
  node_.pause();
  finishing_ = true;
  node_.when_durable([this](const Status& status, const Stamp& /*stamp*/) {
    if (!status.ok()) {
      finishing_ = false;
      return;
    }
    // The inbox is where players are told of what has become durable, so this comes after them.
    node_.inbox().push([this] { over_ = true; });
  });
}

}  // namespace orrery::server
