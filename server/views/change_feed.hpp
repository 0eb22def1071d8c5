#pragma once

#include <deque>
#include <memory>
#include <mutex>

#include "base/budget.hpp"
#include "base/clock.hpp"
#include "base/limits.hpp"
#include "base/metrics.hpp"
#include "state/change_set.hpp"

namespace orrery::server {

/// The one history behind all Observe streams. The tick thread appends, and each stream reads at
/// its own pace, as far as the history is durable. A change set stays, for clients that may resume,
/// until the history outgrows its bounds. A reader that still needed it then gets an error.
///
/// The lock is held only to move pointers, never to encode or to free.
class ChangeFeed {
 public:
  class Reader {
   public:
    Reader(ChangeFeed& feed, const Stamp& after) : feed_(feed), stamp_(after) {}

    /// Returns the next change set. If there is none, returns null and advances to the latest
    /// durable revision. Throws OUT_OF_RANGE if the history that the reader needs is gone.
    std::shared_ptr<const ChangeSet> peek();
    /// Moves past the change set that `peek` gave.
    void advance(const ChangeSet& changes) { stamp_ = changes.stamp; }
    /// The reader has consumed every change up to this stamp.
    [[nodiscard]] const Stamp& stamp() const { return stamp_; }

   private:
    ChangeFeed& feed_;
    Stamp stamp_;
  };

  ChangeFeed(const Limits& limits, Clock clock, Metrics& metrics);

  /// Sets where the history of this run begins.
  void start_at(const Stamp& stamp);
  /// Takes every revision, even one without changes, so that the feed knows the present. This and
  /// `mark_durable` may come in either order, and return whether readers have more to read.
  bool append(ChangeSet changes);
  bool mark_durable(const Stamp& stamp);
  /// Drops the change sets that are over the bounds.
  void trim();
  /// Throws OUT_OF_RANGE unless the feed holds all that has followed the stamp.
  void require_history_after(const Stamp& stamp);

 private:
  struct Entry {
    std::shared_ptr<const ChangeSet> changes;
    Lease lease;
    Time time;
  };

  /// The caller holds the lock.
  void require_kept(const Stamp& after) const;

  std::chrono::seconds max_age_;
  Clock clock_;
  Budget budget_;

  std::mutex mutex_;
  std::deque<Entry> entries_;
  Stamp present_;
  Stamp durable_;
  std::uint64_t dropped_through_ = 0;
};

}  // namespace orrery::server
