#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <optional>

#include "base/clock.hpp"

namespace orrery::server {

/// The work that waits for the tick thread, in order of arrival. It has no bound of its own: each
/// client's job holds a lease on the inbox budget.
class Inbox {
 public:
  using Job = std::function<void()>;

  /// Drops the job once closed.
  void push(Job job) {
    {
      const std::lock_guard lock(mutex_);
      if (closed_) return;
      jobs_.push_back(std::move(job));
    }
    changed_.notify_one();
  }

  /// Returns the oldest job, or an empty function if there is none.
  Job pop() {
    const std::lock_guard lock(mutex_);
    if (jobs_.empty()) return {};
    Job job = std::move(jobs_.front());
    jobs_.pop_front();
    return job;
  }

  /// Sleeps until there is a job, the deadline comes or the inbox is closed.
  void wait(std::optional<Time> deadline) {
    std::unique_lock lock(mutex_);
    const auto ready = [this] { return closed_ || !jobs_.empty(); };
    if (!deadline) return changed_.wait(lock, ready);
    changed_.wait_until(lock, *deadline, ready);
  }

  /// Drops the jobs that wait, and takes no more.
  void close() {
    std::deque<Job> dropped;
    {
      const std::lock_guard lock(mutex_);
      closed_ = true;
      dropped.swap(jobs_);
    }
    changed_.notify_one();
  }

  [[nodiscard]] bool closed() const {
    const std::lock_guard lock(mutex_);
    return closed_;
  }

 private:
  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Job> jobs_;
  bool closed_ = false;
};

}  // namespace orrery::server
