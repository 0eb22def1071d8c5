#pragma once

#include <deque>
#include <memory>
#include <mutex>
#include <orrery/observer.hpp>
#include <vector>

#include "call/status.hpp"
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

  /// By name, which a migration keeps. Spawns come first, then adds.
  [[nodiscard]] std::pair<Trigger::On, std::string_view> key() const {
    return {on, type == nullptr ? std::string_view() : type->name()};
  }
  friend bool operator==(const Topic& a, const Topic& b) { return a.key() == b.key(); }
  friend bool operator<(const Topic& a, const Topic& b) { return a.key() < b.key(); }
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
  /// Those whose type did not survive a migration.
  std::vector<Topic> lost;

  [[nodiscard]] bool has_news() const { return !changes.empty() || !lost.empty(); }
};

/// OUT_OF_RANGE, with the way out.
Refusal history_gone(std::string_view cause);

/// The one history behind all Observe streams. The tick thread appends, and each stream reads at
/// its own pace through a `Reader`. A revision stays, for clients that may come back, until the
/// history outgrows its bounds. A reader that still needed it is then told so.
///
/// The lock is held only to move pointers, never to encode or to free.
class ChangeLog {
 public:
  class Reader {
   public:
    Reader(ChangeLog& log, const Stamp& after) : log_(log), stamp_(after) {}

    /// The next revision that has changes. If there is none, null, and the reader moves up to the
    /// present. Throws OUT_OF_RANGE if what it needs is gone.
    std::shared_ptr<const Revision> peek();
    /// Moves past the revision that `peek` gave.
    void pass(const Revision& revision) { stamp_ = revision.stamp; }
    /// Everything up to this has been passed.
    [[nodiscard]] const Stamp& stamp() const { return stamp_; }

   private:
    ChangeLog& log_;
    Stamp stamp_;
  };

  ChangeLog(const Limits& limits, Clock clock, Metrics& metrics);

  /// Is told of every revision, with changes or without, so that it knows the present. This and
  /// `release` return whether readers have something new to read.
  bool append(Revision revision);
  /// From now on, readers get no further than what has been released.
  void withhold();
  bool release(const Stamp& stamp);
  /// Drops what is over the bounds.
  void trim();
  /// Throws OUT_OF_RANGE unless it holds all that has followed the stamp.
  void require_after(const Stamp& stamp);

 private:
  struct Entry {
    std::shared_ptr<const Revision> revision;
    std::size_t bytes;
    Time time;
  };

  /// The lock is held.
  void require_kept(const Stamp& after) const;

  std::uint64_t max_bytes_;
  std::chrono::seconds max_age_;
  Clock clock_;
  Count& bytes_;

  std::mutex mutex_;
  std::deque<Entry> entries_;
  Stamp present_;
  Stamp released_;
  bool withholds_ = false;
  std::uint64_t dropped_through_ = 0;
};

}  // namespace orrery::server
