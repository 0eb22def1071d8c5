#pragma once

#include <memory>

#include "durability/snapshotter.hpp"

namespace orrery::server {

/// Keeps a world in a data directory: brings it back, and then journals all that happens to it. It
/// is for the tick thread, except where it says otherwise.
class Keeper {
 public:
  /// Both are called on any thread.
  struct Listener {
    /// The change log has more to send.
    std::function<void()> released;
    /// The world must pause.
    std::function<void(const Status&)> failed;
  };

  Keeper(const Settings& settings, Disk& disk, Simulation& simulation, ChangeLog& log,
         const Threads& threads, Metrics& metrics, Listener listener);

  /// Recovers the directory's world, or starts one if it has none. It waits for the disk, and
  /// writes nothing until the world is back. Throws `std::runtime_error`.
  void open();
  /// When the ticks have stopped for good: syncs, and writes a last snapshot. It waits for the
  /// disk.
  void close();

  /// For a world that was just saved to `copy` and then given to other code. What the journal holds
  /// so far needs the old code, so nothing that follows is written until the copy is a snapshot.
  void bar_until_written(std::shared_ptr<const WorldCopy> copy);
  /// Tries a disk that has failed again. `done` is called later, on this thread.
  void repair(Journal::Waiter done);
  /// On any thread: throws unless a snapshot like the last could be written just now.
  void require_room_for_snapshot();

  [[nodiscard]] Journal& journal() { return journal_; }
  [[nodiscard]] Snapshotter& snapshotter() { return snapshotter_; }

 private:
  void recover();
  void take_over_tail(const SegmentReader& segment);
  void begin_journal();
  /// These two are for the background thread.
  void write_barrier();
  Status repair_now();

  const Settings& settings_;
  Disk& disk_;
  Simulation& simulation_;
  ChangeLog& log_;
  Threads threads_;
  Metrics& metrics_;
  Journal journal_;
  Snapshotter snapshotter_;
  /// For the background thread.
  std::shared_ptr<const WorldCopy> barrier_;
};

}  // namespace orrery::server
