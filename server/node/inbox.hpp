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
  void push(Job job);
  /// Returns the oldest job, or an empty function if there is none.
  Job pop();
  /// Sleeps until there is a job, the deadline comes or the inbox is closed.
  void wait(std::optional<Time> deadline);

  /// Drops the jobs that wait, and takes no more.
  void close();
  [[nodiscard]] bool closed() const;

 private:
  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Job> jobs_;
  bool closed_ = false;
};

}  // namespace orrery::server
