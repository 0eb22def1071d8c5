// A node's calls other than writes: those that control its ticks, and those that ask about it.

#include <fmt/core.h>

#include "node/node.hpp"

namespace orrery::server {

void Node::pause() {
  refuse_if_standby();
  stop_ticking();
}

void Node::stop_ticking() {
  loop_.pause();
  watchers_.catch_up_if_paused();
}

void Node::halt(const Status& why) {
  stop_ticking();
  loop_.fail_steps(why);
  fail_replies(why);
}

void Node::fail_replies(const Status& why) {
  for (const auto& [write, reply] : std::exchange(replies_, {})) {
    reply.acknowledge(not_promised(why), nullptr);
  }
}

void Node::resume(const Done& done) {
  refuse_if_standby();
  const auto repaired = [this, done](const Status& status) {
    if (status.ok()) loop_.resume();
    status.ok() && replication_ ? when_durable(done) : done(status, state_.stamp());
  };
  if (!persistence_ || persistence_->journal().failure().empty()) return repaired({});
  persistence_->repair(repaired);
}

void Node::step(std::uint32_t ticks, std::function<bool()> cancelled, const Done& done) {
  constexpr std::size_t max_pending_steps = 1024;
  if (replication_) require_room_for(0);
  if (!loop_.paused()) {
    throw StatusError(Code::failed_precondition, "the world is running; pause it before a step");
  }
  require_at_most(loop_.pending_steps() + 1, max_pending_steps,
                  "the number of Step calls that wait");
  const auto ended = [this, done, ticks](std::uint32_t not_run) {
    if (not_run == 0) return when_durable(done);
    done({Code::failed_precondition,
          fmt::format("the world was resumed after {} of {} ticks", ticks - not_run, ticks)},
         {});
  };
  loop_.step({ticks, std::move(cancelled), ended, [done](const Status& why) { done(why, {}); }});
}

void Node::snapshot(Snapshotter::Done done) {
  if (!replication_) require_leader();
  if (!persistence_) {
    throw StatusError(Code::failed_precondition,
                      "this world is in memory only; start the daemon with --data-dir");
  }
  persistence_->snapshotter().request(std::move(done));
}

void Node::reload(const std::string& plugin, std::vector<std::string> discards,
                  Reloader::Done done) {
  require_leader();
  reloader_.value().reload(plugin, std::move(discards), std::move(done));
}

void Node::kick_player(const std::string& account, const std::string& reason, Done done) {
  require_room_for(reason.size());
  publish(state_.apply(PlayersCommand{players_->kick(account, reason)}));
  when_durable(std::move(done));
}

void Node::resolve_world(MessageHost::Decision decision, const std::string& world,
                         std::function<void(const Status&, const Stamp&, std::uint64_t)> done) {
  require_room_for(world.size());
  const MessageHost::Resolution resolution = messages_->resolve(decision, world);
  publish(state_.apply(MessagesCommand{resolution.batch}));
  when_durable([done = std::move(done), messages = resolution.messages](
                   const Status& status, const Stamp& stamp) { done(status, stamp, messages); });
}

std::shared_ptr<const ObserveFilter> Node::subscribe(const ObserveFilter& filter,
                                                     const std::optional<Stamp>& after) {
  if (after) {
    // A takeover begins a timeline, but leaves the history that led to it in the feed.
    Stamp from = *after;
    if (replication_ && from.revision <= state_.history().end_of(from.timeline)) {
      from.timeline = state_.stamp().timeline;
    }
    change_feed_.require_history_after(from);
    state_.recorder().require_recorded(filter, after->revision);
  }
  state_.recorder().add(filter);
  const auto held = std::make_shared<const ObserveFilter>(filter);
  return {held.get(), [this, held](const ObserveFilter*) {
            inbox_.push([this, held] { state_.recorder().remove(*held); });
          }};
}

std::optional<Node::DirectoryStatus> Node::directory_status() {
  if (replayer_ && !replication_) {
    return DirectoryStatus{.read_only = true,
                           .synced_revision = state_.stamp().revision,
                           .snapshot_tick = replayer_->snapshot().stamp.tick};
  }
  if (!persistence_) return std::nullopt;
  return DirectoryStatus{.journal_failure = persistence_->journal().failure(),
                         .synced_revision = persistence_->journal().synced_revision(),
                         .snapshot_tick = persistence_->snapshotter().latest().stamp.tick,
                         .snapshot_failure = persistence_->snapshotter().failure()};
}

}  // namespace orrery::server
