// How a node in a cluster follows a leader, takes over, and steps down.

#include <fmt/core.h>

#include "base/log.hpp"
#include "base/memory.hpp"
#include "journal/world_files.hpp"
#include "node/node.hpp"
#include "state/game_logger.hpp"

namespace orrery::server {

void Node::open_as_standby() {
  replayer_.emplace(settings_, *disk_, state_, services_.codec, publish_, services_.load_build);
  if (persistence_->has_world()) {
    replayer_->stay_with_recorded_builds();
    replayer_->on_played([this](const Record& record) { add_to_backlog(record); });
    replayer_->replay_to_end();
    continue_directory(*replayer_, state_.stamp().revision);
    state_.set_timeline(state_.history().timelines.back().id);
    reporter_.set_counting(true);
    reporter_.report_crashes();
  } else {
    create_world();
  }
  replayer_->on_played([this](const Record& record) {
    add_to_backlog(record);
    persistence_->journal().append(record, false);
  });
  become_standby();
  replication_->backlog.start_after(state_.stamp().revision);
  replication_->promises.mark_synced(persistence_->journal().synced_revision());
}

void Node::become_standby() {
  role_ = Role::follower;
  loop_.set_following(true);
  replayer_->continue_from_state();
}

void Node::add_to_backlog(const Record& record) {
  Backlog::Entry entry{record};
  entry.record.stamp = state_.stamp();
  if (record.is<Record::Migration>()) {
    for (const LoadedPlugin& plugin : state_.game().plugins) {
      entry.builds.push_back(stored_build_of(plugin));
    }
  }
  replication_->backlog.append(std::move(entry));
  replication_->on_change();
}

void Node::follow(const Record& record) {
  const Time start = Time::clock::now();
  {
    const game_logger::Mute leader_has_logged_it;
    replayer_->play(record);
  }
  if (record.is<Record::Migration>()) {
    persistence_->keep_running_builds();
    persistence_->snapshotter().request();
  }
  if (!record.is<Record::Tick>()) return;
  // A copy that follows the world's leader is one of its members. A leader that is a copy itself
  // has suspended the messages before its first tick.
  if (persistence_->manifest().is_copy()) mark_directory_original();
  finish_tick(start);
  metrics_.tick_duration.observe(Time::clock::now() - start);
  if (crashes_.is_over_after(record.stamp.tick)) forget_crash();
}

void Node::follow_pause(bool paused) {
  if (paused == loop_.paused()) return;
  paused ? stop_ticking() : loop_.resume();
}

void Node::take_over(std::uint64_t epoch, bool migrate) {
  role_ = Role::leader;
  publish(state_.apply(EpochCommand{epoch, random_id()}));
  const bool stays =
      migrate && crashes_.died_migrating_to(replayer_->digest_of_configured_builds());
  const bool migrated = migrate && !stays && migrate_to_own_builds();
  review_last_crash({.tick = state_.stamp().tick,
                     .last_blamed = state_.input_crashes().last_blamed,
                     .migrated = migrated,
                     .stayed = stays});
  loop_.set_rate(state_.game().config.tick_rate);
  loop_.set_following(false);
  if (!crash().empty()) stop_ticking();
  suspend_messages_if_copy();
  tell_hosts_of_lead();
  watch_first_tick([this] { tick(); });
}

// The world matters more than the update, so a refusal does not stop the takeover.
bool Node::migrate_to_own_builds() {
  std::optional<Commit> migration;
  try {
    replayer_->leave_recorded_builds();
    migration = replayer_->migrate_to_configured();
  } catch (const std::runtime_error& error) {
    ++metrics_.reloads.with({"failed"});
    log::write(log::Level::error,
               "the world cannot move to this daemon's plugins and settings, and runs on as it was",
               {{"error", error.what()}});
  }
  if (!migration) return false;
  // The record of the migration needs the builds, so they reach the disk first.
  persistence_->store_running_builds();
  publish(*std::move(migration));
  log::write(log::Level::info, "the world has moved to this daemon's plugins and settings");
  persistence_->snapshotter().request();
  return true;
}

void Node::step_down() {
  if (role_ != Role::leader) return;
  if (!replies_.empty() && !loop_.paused()) tick();
  become_standby();
  const Status stepped_down{Code::unavailable, "this daemon has stopped leading its cluster"};
  loop_.fail_steps(stepped_down);
  input_leases_.clear();
  fail_replies(stepped_down);
  if (players_ != nullptr) players_->on_step_down();
  if (messages_ != nullptr) messages_->on_step_down();
}

void Node::export_world(std::function<void(const Status&, std::vector<StoredFile>)> done) {
  persistence_->snapshotter().request(
      [this, done = std::move(done)](const Status& status, const SnapshotInfo& snapshot) {
        if (!status.ok()) return done(status, {});
        threads_.background([this, done, snapshot] {
          try {
            require_memory_for(snapshot.bytes, "a snapshot for a standby");
            done({}, read_world(*disk_, snapshot));
          } catch (const std::exception& error) {
            done({Code::unavailable, error.what()}, {});
          }
        });
      });
}

void Node::refuse_if_standby() const {
  if (!replication_ || role_ == Role::leader) return;
  const std::string leader = replication_->redirect.load()->address;
  throw StatusError({Code::unavailable,
                     leader.empty()
                         ? "this daemon is a standby, and knows no leader at the moment"
                         : fmt::format("this daemon is a standby, and the leader is {}", leader),
                     leader});
}

}  // namespace orrery::server
