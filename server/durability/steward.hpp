#pragma once

#include <memory>
#include <optional>

#include "durability/keeper.hpp"
#include "durability/reloader.hpp"
#include "durability/replayer.hpp"

namespace orrery::server {

/// All that changes the world passes here, and is done as fits where the world is kept: in memory,
/// in a data directory, or in the past of one. It is for the tick thread.
class Steward {
 public:
  struct Listener {
    Keeper::Listener keeper;
    /// The world's types have been replaced.
    std::function<void()> migrated;
  };
  struct DirectoryStatus {
    bool read_only = false;
    std::string journal_failure;
    std::uint64_t synced_revision = 0;
    std::uint64_t snapshot_tick = 0;
    std::string snapshot_failure;
  };
  /// Told how a write ended, on any thread. The outcome counts only if the status is OK.
  using Acknowledge = std::function<void(const Status&, const std::shared_ptr<const Outcome>&)>;

  Steward(const Settings& settings, Simulation& simulation, ChangeLog& log, Threads threads,
          Metrics& metrics, Listener listener);

  /// Comes before all else. `disk` is null for a world in memory.
  void attach(std::unique_ptr<Disk> disk);
  /// Starts or recovers the world. Throws `std::runtime_error`.
  void open();
  /// Throws a Refusal if there can be no tick now.
  const TickReport& tick();
  /// Throws if the write is refused.
  void commit(const Write& write, Acknowledge acknowledge);
  /// Calls `waiter`, on any thread, when the present revision is on disk, if there is one.
  void when_synced(Journal::Waiter waiter);
  /// Calls `done`, on the tick thread, once the disk has been tried again, if it had failed.
  void repair(Journal::Waiter done);
  /// These two throw if they do not fit the daemon.
  void snapshot(Snapshotter::Done done);
  void reload(const std::string& plugin, Reloader::Done done);
  void on_second();
  /// Tells the calls that wait for a tick that there will be none for now.
  void fail_waiting(const Status& why);

  [[nodiscard]] bool read_only() const { return settings_.replay_to.has_value(); }
  [[nodiscard]] std::optional<DirectoryStatus> directory_status();
  /// Null unless the world is being journaled. It does not change, so any thread may ask.
  [[nodiscard]] Keeper* keeper() { return keeper_ ? &*keeper_ : nullptr; }

 private:
  void require_present() const;

  const Settings& settings_;
  Simulation& simulation_;
  ChangeLog& log_;
  Threads threads_;
  Metrics& metrics_;
  Listener listener_;
  std::unique_ptr<Disk> disk_;
  std::optional<Keeper> keeper_;
  std::optional<Replayer> replayer_;
  std::optional<Reloader> reloader_;
  /// Of the writes that wait for a tick. Each is emptied when it is used.
  std::vector<std::shared_ptr<Acknowledge>> waiting_;
};

}  // namespace orrery::server
