#include "messaging/message_reporter.hpp"

#include <algorithm>

#include "base/log.hpp"

namespace orrery::server {
namespace {

std::map<Verdict::Outcome, Count*> counts_by_outcome(Labelled<Count>& counter) {
  using enum Verdict::Outcome;
  return {{accepted, &counter.with({"accepted"})},
          {cancelled, &counter.with({"cancelled"})},
          {failed, &counter.with({"failed"})},
          {unread, &counter.with({"unread"})},
          {invalid, &counter.with({"invalid"})}};
}

}  // namespace

MessageReporter::MessageReporter(const StateMachine& state, Metrics& metrics)
    : state_(state),
      metrics_(metrics),
      received_(counts_by_outcome(metrics.messages_received)),
      answered_(counts_by_outcome(metrics.messages_answered)),
      arrived_(metrics.hand_offs.with({"arrived"})),
      departed_(metrics.hand_offs.with({"departed"})),
      returned_(metrics.hand_offs.with({"returned"})) {}

void MessageReporter::count(const MessageReport& report) {
  if (report.received.empty() && report.answered.empty()) return;
  for (const auto& [outcome, count] : report.received) *received_.at(outcome) += count;
  for (const auto& [outcome, count] : report.answered) *answered_.at(outcome) += count;
  arrived_ += report.arrived;
  departed_ += report.departed;
  returned_ += report.returned;
  if (!report.misfit.empty()) misfit_ = report.misfit;
}

void MessageReporter::on_second(std::span<const MessageHost::WorldInfo> worlds, bool leading) {
  if (std::exchange(logged_misfit_, misfit_) != misfit_) {
    log::write(log::Level::warn, "a message was refused as invalid", {{"reason", misfit_}});
  }
  MessageHost::WorldInfo total;
  std::uint64_t unreachable = 0;
  std::uint64_t mismatched = 0;
  for (const MessageHost::WorldInfo& world : worlds) {
    total.waiting += world.waiting;
    total.waiting_bytes += world.waiting_bytes;
    total.oldest_seconds = std::max(total.oldest_seconds, world.oldest_seconds);
    unreachable += world.waiting != 0 && !world.sending ? 1 : 0;
    mismatched += world.mismatched ? 1 : 0;
  }
  double fullness = 0;
  for (const host::OutboxInfo& outbox : host::list_outboxes(state_.game().app)) {
    fullness = std::max(fullness, double(outbox.bytes) / double(outbox.bytes + outbox.room));
  }
  metrics_.outbox_messages = total.waiting;
  metrics_.outbox_bytes = total.waiting_bytes;
  metrics_.outbox_oldest_seconds = total.oldest_seconds;
  metrics_.outbox_fullness = leading ? fullness : 0;
  metrics_.worlds_unreachable = unreachable;
  metrics_.worlds_mismatched = mismatched;
  const bool suspended = !state_.world().name().empty() && !state_.messaging().suspension().empty();
  metrics_.messages_suspended = leading && suspended ? 1 : 0;
}

}  // namespace orrery::server
