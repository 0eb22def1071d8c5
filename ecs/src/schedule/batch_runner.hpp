// Runs a batch of systems on the pool. A job is one system on one chunk, and is the unit of
// everything that shows in a result. A task is a few jobs that a worker does in one go. How jobs
// are packed into tasks, and how many workers are woken, follows from measured cost, and shows in
// nothing but the time taken.
#pragma once

#include <chrono>
#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "jobs/pool.hpp"
#include "schedule/system.hpp"
#include "world/core.hpp"

namespace orrery::detail {

class BatchRunner {
 public:
  BatchRunner(Core& core, std::size_t workers)
      : core_(core), pool_(workers), scratches_(workers), busy_(workers) {}

  /// The systems are independent, but for the row-local ones if they are `fused`: those run in the
  /// given order on one chunk, and then on the next.
  void run(std::span<System* const> systems, bool fused);

  /// Whether the system's last runs were too short to be worth another worker.
  [[nodiscard]] static bool brief(const System& system);

  /// Each worker's time in systems since `begin_tick`.
  [[nodiscard]] std::span<const std::chrono::nanoseconds> busy() const { return busy_; }
  void begin_tick();
  void end_tick();

  [[nodiscard]] Pool& pool() { return pool_; }

 private:
  struct QueuedJob {
    System* system;
    std::size_t index = 0;
    std::size_t worker = 0;
    SystemRun::Clock::time_point start;
    SystemRun::Clock::time_point end;
    std::string error;
  };

  void list_jobs(System& system);
  void prepare(std::span<System* const> systems);
  void queue_alone(System& system);
  void queue_fused(std::span<System* const> systems);
  void queue(System& system, std::size_t index);
  void end_task();
  void end_task_if_full();
  /// Calls `work(job)` for all that is queued, and books its time and its error.
  template <class Work>
  void run_queued(Work work);
  void run_job(QueuedJob& queued);
  void finish(System& system);

  Core& core_;
  Pool pool_;
  std::vector<Scratch> scratches_;
  std::vector<std::chrono::nanoseconds> busy_;
  std::vector<QueuedJob> jobs_;
  /// Where each task starts in `jobs_`, and where the last one ends.
  std::vector<std::size_t> task_bounds_{0};
  /// Of the task that is being packed, and of those before it.
  double open_nanoseconds_ = 0;
  double packed_nanoseconds_ = 0;
  std::vector<System*> on_archetype_;
};

}  // namespace orrery::detail
