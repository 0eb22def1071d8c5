// How a node starts: with a new world, by recovery, or by time travel.

#include "base/log.hpp"
#include "journal/framing.hpp"
#include "node/node.hpp"

namespace orrery::server {

void Node::open(std::unique_ptr<Disk> disk) try {
  disk_ = std::move(disk);
  if (disk_) state_.enable_checksums();
  reporter_.set_counting(false);
  if (settings_.replay_to) return follow_journal_to(*settings_.replay_to);
  if (disk_) {
    crashes_.open(*disk_);
    const auto crashing_tick =
        settings_.accept_divergence ? std::nullopt : crashes_.pause_if_replay_crashes();
    if (crashing_tick && replication_) throw std::runtime_error(crash());
    if (crashing_tick) return follow_journal_to(*crashing_tick - 1);
    const auto synced = [this](const Stamp& stamp) {
      if (replication_) {
        replication_->promises.mark_synced(stamp.revision);
        replication_->on_change();
      } else if (change_feed_.mark_durable(stamp)) {
        services_.wake_streams();
      }
    };
    const auto failed = [this](const Status& why) { inbox_.push([this, why] { halt(why); }); };
    persistence_.emplace(settings_, *disk_, state_, threads_, metrics_,
                         Journal::Listener{synced, failed});
  }
  reloader_.emplace(
      settings_, state_, persistence(), asset_loader_, threads_, metrics_,
      Reloader::Host{publish_, [this] { replication_ ? require_room_for(0) : require_leader(); },
                     [this](const Journal::Waiter& waiter) {
                       when_durable(
                           [waiter](const Status& status, const Stamp&) { waiter(status); });
                     }});
  if (replication_) {
    open_as_standby();
  } else if (persistence_ && persistence_->has_world()) {
    recover();
  } else {
    create_world();
  }
  if (persistence_) persistence_->remove_leftovers();
  change_feed_.start_at(state_.stamp());
  if (role_ == Role::leader) tell_hosts_of_lead();
  if (!settings_.paused && crash().empty()) loop_.resume();
} catch (const CorruptionError& error) {
  throw CorruptionError(std::string(error.what()) +
                        ". No file was changed; see docs/durability.md");
}

void Node::tell_hosts_of_lead() {
  if (players_ != nullptr) players_->on_lead();
  if (messages_ != nullptr) messages_->on_lead();
}

void Node::follow_journal_to(std::uint64_t tick) {
  replay_settings_ = settings_;
  replay_settings_.replay_to = tick;
  replayer_.emplace(replay_settings_, *disk_, state_, services_.codec, publish_,
                    services_.load_build);
  replayer_->replay_to_tick(tick);
  reporter_.set_counting(true);
  reporter_.report_crashes();
  change_feed_.start_at(state_.stamp());
}

void Node::create_world() {
  reporter_.set_counting(true);
  publish(
      state_.start(AssetFiles(settings_, host::asset_parsers(state_.game().app)), wall_time_now()));
  role_ = Role::leader;
  if (!persistence_) return;
  // Any crash report in the directory belongs to an earlier world.
  crashes_.forget();
  crashes_.remove_report();
  persistence_->journal().start_after(state_.stamp().revision);
  persistence_->snapshotter().take_now();
}

void Node::recover() {
  Replayer replayer(settings_, *disk_, state_, services_.codec, publish_, services_.load_build);
  if (crashes_.died_migrating_to(replayer.digest_of_configured_builds())) {
    replayer.stay_with_recorded_builds();
  }
  replayer.replay_to_end();
  const std::uint64_t last_recorded = state_.stamp().revision;
  // The migration may fail, so it comes before anything is written.
  std::optional<Commit> migration = replayer.migrate_to_configured();

  continue_directory(replayer, last_recorded);
  role_ = Role::leader;
  reporter_.set_counting(true);
  const bool migrated = migration.has_value();
  if (migrated) publish(*std::move(migration));
  review_last_crash({.tick = state_.stamp().tick,
                     .last_blamed = state_.input_crashes().last_blamed,
                     .unclean = last_recorded != replayer.snapshot().stamp.revision,
                     .migrated = migrated,
                     .stayed = replayer.stayed()});
  if (replayer.diverged()) suspend_messages("it has been recovered with --accept-divergence");
  suspend_messages_if_copy();
  reporter_.report_crashes();
  for (const std::string& line :
       replayer.asset_files().describe_unused(state_.game().config.assets)) {
    log::write(log::Level::warn, line);
  }
  // A replay cannot reproduce a diverged world, so it must be saved in a snapshot at once.
  Snapshotter& snapshotter = persistence_->snapshotter();
  if (replayer.diverged()) return snapshotter.take_now();
  if (migrated || !replayer.damaged_snapshots().empty()) snapshotter.request();
}

void Node::continue_directory(const Replayer& replayer, std::uint64_t last_recorded) {
  persistence_->snapshotter().start_from(replayer.snapshot(), replayer.damaged_snapshots());
  persistence_->continue_journal(last_recorded, replayer.last_segment());
}

void Node::review_last_crash(const CrashHistory::Recovery& recovery) {
  const std::optional<Blame> blame = crashes_.review(recovery);
  if (blame) publish(state_.apply(BlameCommand{*blame}));
  if (!blame && !recovery.migrated) return;
  // The report is no longer needed once the journal has the blame or the migration.
  flush_journal();
  if (persistence_->journal().failure().empty()) crashes_.remove_report();
}

// The suspension is part of the world, so that it holds for a standby that takes over too.
void Node::suspend_messages_if_copy() {
  if (!persistence_->manifest().is_copy()) return;
  suspend_messages("its data directory is a copy, or a restored backup");
  flush_journal();
  if (persistence_->journal().failure().empty()) mark_directory_original();
}

void Node::suspend_messages(const std::string& why) {
  if (!state_.messaging().was_named_before()) return;
  publish(state_.apply(MessagesCommand{
      std::make_shared<const MessageBatch>(MessageBatch{{MessageBatch::Suspend{why}}})}));
}

void Node::mark_directory_original() try {
  persistence_->manifest().set_copy(false);
} catch (const std::system_error& error) {
  log::write(log::Level::warn, "the manifest cannot be written", {{"error", error.what()}});
}

void Node::run_first_tick() {
  watch_first_tick([this] { loop_.turn(); });
}

void Node::watch_first_tick(const std::function<void()>& run) {
  if (!persistence_ || role_ != Role::leader || loop_.paused()) return;
  const std::uint64_t first = state_.stamp().tick + 1;
  // The last run may have died up to a periodic flush later than its journal shows. If this one
  // dies there too, its journal must show where.
  urgent_until_tick_ = first + static_cast<std::uint64_t>(settings_.tick_rate / 2);
  crashes_.presume_death(first);
  run();
  crashes_.forget();
  crashes_.remove_report();
}

}  // namespace orrery::server
