#pragma once

#include <functional>
#include <map>
#include <mutex>

#include "base/status.hpp"

namespace orrery::server {

/// Holds back what a cluster's member tells its clients, until that is on its own disk and on those
/// of the standbys that it waits for. Such a revision is *promised*. Any thread may use it.
class PromiseGate {
 public:
  using Waiter = std::function<void(const Status&)>;

  struct Revisions {
    /// The last on this member's disk.
    std::uint64_t synced = 0;
    std::uint64_t promised = 0;
    /// The last that somebody waits for.
    std::uint64_t wanted = 0;
  };

  /// `on_promised` is called on any thread, before the waiters of that revision.
  explicit PromiseGate(std::function<void(std::uint64_t)> on_promised)
      : on_promised_(std::move(on_promised)) {}

  void want(std::uint64_t revision);
  /// Calls `waiter` at once, or on the thread that opens the gate for it.
  void when_promised(std::uint64_t revision, Waiter waiter);

  void mark_synced(std::uint64_t revision);
  /// From now on, no later revision is promised. A lower limit takes back no promise.
  void limit_to(std::uint64_t revision);
  /// Fails with that status whoever waits, now or later, until it is called with OK.
  void set_refusal(const Status& status);

  [[nodiscard]] Status refusal() const;
  [[nodiscard]] Revisions revisions() const;

 private:
  void advance(std::unique_lock<std::mutex>& lock);

  const std::function<void(std::uint64_t)> on_promised_;
  mutable std::mutex mutex_;
  Revisions revisions_;
  std::uint64_t limit_ = 0;
  Status refusal_;
  std::multimap<std::uint64_t, Waiter> waiters_;
};

}  // namespace orrery::server
