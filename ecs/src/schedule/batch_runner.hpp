#pragma once

#include <chrono>
#include <mutex>
#include <span>
#include <vector>

#include "jobs/thread_pool.hpp"
#include "query/row_failures.hpp"
#include "schedule/span_log.hpp"
#include "schedule/system.hpp"
#include "world/world_core.hpp"

namespace orrery::detail {

/// Runs a batch of systems on the thread pool.
///
/// A job is one system on one slice of a chunk, and results depend on how jobs are cut. A task is a
/// few jobs that a worker runs in one go. Measured costs decide how jobs are packed into tasks and
/// how many workers are woken, and those choices affect only the time taken.
class BatchRunner {
 public:
  BatchRunner(WorldCore& core, SpanLog& log, std::size_t workers)
      : core_(core), log_(log), pool_(workers), workers_(workers), busy_(workers) {}

  /// Sizes each worker's timings for this many systems.
  void reserve_systems(std::size_t systems);
  /// Runs systems that are independent of each other. If `fused` is true, the row-local systems may
  /// depend on each other: they run in the given order on one slice, and then on the next.
  void run(std::span<System* const> systems, bool fused);

  /// Whether the system's recent runs were too short to justify another worker.
  [[nodiscard]] static bool is_cheap(const System& system);

  /// Each worker's time in systems during the last tick.
  [[nodiscard]] std::span<const std::chrono::nanoseconds> busy() const { return busy_; }
  void add_tick_thread_time(std::chrono::nanoseconds time) { workers_[0].busy += time; }
  void begin_tick();
  void end_tick();
  [[nodiscard]] ThreadPool& pool() { return pool_; }

 private:
  using Clock = SystemRun::Clock;

  /// One job of one system, waiting to run.
  struct QueuedJob {
    System* system;
    std::size_t index = 0;
    std::uint32_t rows = 0;
  };

  /// The time that one worker spent in one run of a system.
  struct TimingSpan {
    Clock::time_point start;
    Clock::time_point end;
    std::chrono::nanoseconds busy{};
    bool begun = false;
  };

  /// The state that only one worker writes, on a cache line of its own.
  struct alignas(64) Worker {
    Scratch scratch;
    /// Indexed by System::number.
    std::vector<TimingSpan> timings;
    std::chrono::nanoseconds busy{};
  };

  void list_jobs(System& system);
  void prepare(std::span<System* const> systems);
  void queue_alone(System& system);
  void queue_fused(std::span<System* const> systems);
  /// Lists in `slice_systems_` the row-local systems that have the first slice not yet grouped.
  void find_next_slice(std::span<System* const> systems);
  void queue(System& system, std::size_t index);
  void end_task();
  void end_task_if_full();
  /// Calls `work(job, scratch)` for every queued job, and records the time and any error in the
  /// job's system.
  template <class Work>
  void run_queued(std::span<System* const> systems, Work work);
  /// `rows` is given if the job's rows threw, and not the job as a whole.
  void fail(const QueuedJob& job, const std::string& message, const RowFailures* rows = nullptr);
  void record_timing(System& system, Worker& worker);
  void run_job(const QueuedJob& queued, Scratch& scratch);
  void run_rows(const QueuedJob& queued, IterContext& iter, WriteDigest& writes);
  /// Borrows the resources that the system writes whole, or else those that it reduces into.
  void borrow_resources(const System& system, bool whole);
  void finish(System& system);

  WorldCore& core_;
  SpanLog& log_;
  ThreadPool pool_;
  std::vector<Worker> workers_;
  std::vector<std::chrono::nanoseconds> busy_;
  std::mutex failure_mutex_;
  std::vector<QueuedJob> jobs_;
  /// Where each task starts in `jobs_`, and where the last one ends.
  std::vector<std::size_t> task_bounds_{0};
  /// The estimated cost of the task that is being packed, and of the tasks that are already packed.
  double open_task_nanoseconds_ = 0;
  double packed_nanoseconds_ = 0;
  std::vector<System*> slice_systems_;
};

}  // namespace orrery::detail
