#pragma once

#include <atomic>
#include <cfenv>
#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <thread>
#include <vector>

namespace orrery::detail {

/// A work-stealing thread pool that runs numbered jobs.
///
/// A worker's queue is one range of job numbers packed in one word, so it cannot overflow. The
/// owner takes jobs from the front, and a worker with none left steals the back half of another's
/// range. The caller is worker 0, and the other workers are its helpers. The caller does every job
/// itself if need be, and waits only for helpers that have joined the run, so a helper that is slow
/// to wake delays nothing.
class ThreadPool {
 public:
  explicit ThreadPool(std::size_t workers);
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;
  ~ThreadPool();

  [[nodiscard]] std::size_t workers() const { return workers_.size(); }

  /// Calls `function(job, worker)`, which must not throw, once for each job, on this thread and at
  /// most `helpers` others. Returns when all are done.
  template <class Function>
  void run(std::size_t jobs, std::size_t helpers, const Function& function) {
    function_ = &function;
    call_ = [](const void* erased, std::size_t job, std::size_t worker) {
      (*static_cast<const Function*>(erased))(job, worker);
    };
    dispatch(jobs, helpers);
  }

 private:
  /// One worker's queue and wake-up state, on a cache line of its own.
  struct alignas(64) Worker {
    /// The worker's queue: the first job in the low 32 bits, and the end in the high 32 bits.
    std::atomic<std::uint64_t> range{0};
    std::atomic<bool> signalled{false};
    std::mutex mutex;
    std::condition_variable woken;
  };

  /// Is set in `join_state_` while helpers may join a run. The other bits count the helpers that
  /// have joined.
  static constexpr std::uint32_t open_bit = std::uint32_t{1} << 31;

  void dispatch(std::size_t jobs, std::size_t helpers);
  void keep_helpers_off_callers_cpu();
  void worker_main(std::size_t worker);
  void run_jobs(std::size_t worker);
  [[nodiscard]] bool steal(std::size_t thief);
  void stop();
  template <class Ready>
  void wait(Worker& worker, Ready ready);
  static void wake(Worker& worker);

  std::vector<Worker> workers_;
  /// How long a worker spins for work before it parks, which is about the gap between a tick's
  /// waves.
  std::chrono::microseconds spin_duration_;
  /// The caller's floating-point mode, which every job runs in.
  femode_t float_mode_{};
  const void* function_ = nullptr;
  void (*call_)(const void*, std::size_t, std::size_t) = nullptr;
  std::size_t participants_ = 0;
  /// The CPU that the caller last ran on, which the helpers' affinity excludes.
  int callers_cpu_ = -1;
  alignas(64) std::atomic<std::uint32_t> join_state_{0};
  std::atomic<bool> stopping_{false};
  std::vector<std::thread> threads_;
};

}  // namespace orrery::detail
