#pragma once

#include <deque>
#include <memory>
#include <mutex>
#include <orrery/observer.hpp>
#include <set>
#include <vector>

#include "config/limits.hpp"
#include "loop/clock.hpp"
#include "metrics/metrics.hpp"
#include "simulation/rows.hpp"
#include "simulation/stamp.hpp"

namespace orrery::server {

/// Something that can be observed.
struct Topic {
  Trigger::On on;
  /// Null for spawns and despawns.
  const Type* type = nullptr;

  friend bool operator==(const Topic&, const Topic&) = default;
  /// Spawns come first, then adds in the order of their types.
  friend bool operator<(const Topic& a, const Topic& b) {
    return a.on != b.on ? a.on < b.on : a.type != nullptr && a.type->id() < b.type->id();
  }
};

/// The same thing happening to a run of rows.
struct ChangeRun {
  Topic topic;
  Cause cause = Cause::none;
  Rows rows;
};

/// What one tick or one write did, of all that anybody observes.
struct Revision {
  Stamp stamp;
  std::vector<ChangeRun> changes;
};

/// The one history behind all Observe streams. The tick thread appends, and each stream reads at
/// its own pace through a `Reader`. A revision goes when every reader has passed it, or sooner if
/// the history outgrows its bounds, and then a reader that needed it is told so.
///
/// The lock is held only to move pointers, never to encode or to free.
class ChangeLog {
 public:
  class Reader {
   public:
    /// Starts after the latest revision.
    explicit Reader(ChangeLog& log);
    ~Reader();
    Reader(const Reader&) = delete;
    Reader& operator=(const Reader&) = delete;

    /// The next revision that has changes. If there is none, null, and the reader moves up to the
    /// present. Throws OUT_OF_RANGE if what it needs is gone.
    std::shared_ptr<const Revision> peek();
    /// Moves past the revision that `peek` gave.
    void pass(const Revision& revision);
    /// Everything up to this has been passed.
    [[nodiscard]] const Stamp& stamp() const { return stamp_; }

   private:
    void move_to(const Stamp& stamp);

    ChangeLog& log_;
    Stamp stamp_;
    std::multiset<std::uint64_t>::iterator position_;
  };

  ChangeLog(const Limits& limits, Clock clock, Metrics& metrics);

  /// Is told of every revision, with changes or without, so that it knows the present.
  void append(Revision revision);
  /// Drops what nobody needs, and what is over the bounds.
  void trim();

 private:
  struct Entry {
    std::shared_ptr<const Revision> revision;
    std::size_t bytes;
    Time time;
  };

  std::uint64_t max_bytes_;
  std::chrono::seconds max_age_;
  Clock clock_;
  Count& bytes_;

  std::mutex mutex_;
  std::deque<Entry> entries_;
  /// The revision that each reader has passed.
  std::multiset<std::uint64_t> readers_;
  Stamp present_;
  std::uint64_t dropped_through_ = 0;
};

}  // namespace orrery::server
