#include "durability/steward.hpp"

#include "log/log.hpp"
#include "store/framing.hpp"

namespace orrery::server {
namespace {

Status applied_but(const Status& failure) {
  return {failure.code,
          failure.message + ". This write was applied, and is kept if Resume succeeds"};
}

}  // namespace

Steward::Steward(const Settings& settings, Simulation& simulation, ChangeLog& log, Threads threads,
                 Metrics& metrics, Listener listener)
    : settings_(settings),
      simulation_(simulation),
      log_(log),
      threads_(std::move(threads)),
      metrics_(metrics),
      listener_(std::move(listener)) {}

void Steward::attach(std::unique_ptr<Disk> disk) {
  disk_ = std::move(disk);
  if (read_only()) {
    replayer_.emplace(settings_, *disk_, simulation_);
    return;
  }
  if (disk_) {
    keeper_.emplace(settings_, *disk_, simulation_, log_, threads_, metrics_, listener_.keeper);
  }
  reloader_.emplace(settings_, simulation_, keeper(), threads_, metrics_, listener_.migrated);
}

void Steward::open() {
  try {
    if (replayer_) return replayer_->travel_to(settings_.replay_to.value());
    keeper_ ? keeper_->open() : simulation_.start();
  } catch (const Damage& damage) {
    throw Damage(std::string(damage.what()) + ". No file was changed; see docs/durability.md");
  }
}

const TickReport& Steward::tick() {
  if (keeper_) keeper_->journal().require_room_for_tick();
  waiting_.clear();
  if (!replayer_) return simulation_.tick();
  try {
    return replayer_->step(listener_.migrated);
  } catch (const std::runtime_error& error) {
    log::write(log::Level::warn, "the replay is paused", {{"cause", error.what()}});
    if (dynamic_cast<const Refusal*>(&error) != nullptr) throw;
    throw Refusal(Code::failed_precondition, error.what());
  }
}

void Steward::require_present() const {
  if (!read_only()) return;
  throw Refusal(Code::failed_precondition,
                "this daemon replays the past (--replay-to), which cannot be changed");
}

void Steward::commit(const Write& write, Acknowledge acknowledge) {
  require_present();
  if (keeper_) keeper_->journal().require_room_for(write.request->message.size());
  const auto once = std::make_shared<Acknowledge>(std::move(acknowledge));
  const bool waits = keeper_ && !write.skip_sync;
  simulation_.commit(write, [this, waits, once](const std::shared_ptr<const Outcome>& outcome) {
    Acknowledge tell = std::exchange(*once, nullptr);
    if (!tell) return;
    if (!waits) return tell({}, outcome);
    keeper()->journal().when_synced(
        outcome->stamp.revision, [tell = std::move(tell), outcome](const Status& status) {
          tell(status.code == Code::ok ? status : applied_but(status), outcome);
        });
  });
  if (*once) waiting_.push_back(once);
}

void Steward::fail_waiting(const Status& why) {
  for (const auto& once : std::exchange(waiting_, {})) {
    if (*once) std::exchange(*once, nullptr)(applied_but(why), nullptr);
  }
}

void Steward::when_synced(Journal::Waiter waiter) {
  if (!keeper_) return waiter({});
  keeper_->journal().when_synced(simulation_.stamp().revision, std::move(waiter));
}

void Steward::repair(Journal::Waiter done) {
  if (!keeper_ || keeper_->journal().failure().empty()) return done({});
  keeper_->repair(std::move(done));
}

void Steward::snapshot(Snapshotter::Done done) {
  require_present();
  if (!keeper_) {
    throw Refusal(Code::failed_precondition,
                  "this world is in memory only; start the daemon with --data-dir");
  }
  keeper_->snapshotter().request(std::move(done));
}

void Steward::reload(const std::string& plugin, Reloader::Done done) {
  require_present();
  reloader_.value().reload(plugin, std::move(done));
}

void Steward::on_second() {
  if (keeper_) keeper_->snapshotter().on_second();
}

std::optional<Steward::DirectoryStatus> Steward::directory_status() {
  if (replayer_) {
    return DirectoryStatus{.read_only = true,
                           .synced_revision = simulation_.stamp().revision,
                           .snapshot_tick = replayer_->snapshot().stamp.tick};
  }
  if (!keeper_) return std::nullopt;
  return DirectoryStatus{.journal_failure = keeper_->journal().failure(),
                         .synced_revision = keeper_->journal().synced_revision(),
                         .snapshot_tick = keeper_->snapshotter().latest().stamp.tick,
                         .snapshot_failure = keeper_->snapshotter().failure()};
}

}  // namespace orrery::server
