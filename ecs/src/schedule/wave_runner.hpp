// Runs systems that are independent of each other. A job is one system on one chunk, and is the
// unit of everything that shows in a result. A task is a few jobs that a worker does in one go. How
// jobs are packed into tasks, and how many workers are woken, follows from measured cost, and shows
// in nothing but the time taken.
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

class WaveRunner {
 public:
  WaveRunner(Core& core, std::size_t workers)
      : core_(core), pool_(workers), scratches_(workers), busy_(workers) {}

  void run(std::span<System* const> systems);

  /// Each worker's time in systems since `begin_tick`.
  [[nodiscard]] std::span<const std::chrono::nanoseconds> busy() const { return busy_; }
  void begin_tick();
  void end_tick();

 private:
  struct Task {
    System* system;
    std::size_t first_job = 0;
    std::size_t end_job = 0;
    std::size_t worker = 0;
    SystemRun::Clock::time_point start;
    SystemRun::Clock::time_point end;
    std::string error;
  };

  void list_jobs(System& system);
  void prepare(std::span<System* const> systems);
  /// Returns how long they are likely to take.
  double add_tasks(System& system);
  /// Calls `work(task)` for each, and books its time and its error.
  template <class Work>
  void run_tasks(double expected_nanoseconds, Work work);
  void run_job(Task& task, std::size_t index);
  void finish(System& system);

  Core& core_;
  Pool pool_;
  std::vector<Scratch> scratches_;
  std::vector<std::chrono::nanoseconds> busy_;
  std::vector<Task> tasks_;
};

}  // namespace orrery::detail
