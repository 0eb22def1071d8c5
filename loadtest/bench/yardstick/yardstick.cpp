#include "bench/yardstick/yardstick.hpp"

#include <pthread.h>

#include <array>
#include <atomic>
#include <stdexcept>
#include <thread>
#include <utility>
#include <vector>

namespace orrery::bench {
namespace {

std::array<scenario::EntityRange, 4> ranges_of(unsigned worker, ScenarioConfig config) {
  const auto range = [&](std::uint64_t from_percent, std::uint64_t to_percent, bool has_health,
                         bool has_sprite) {
    const std::uint64_t begin = config.entities * from_percent / 100;
    const std::uint64_t all = config.entities * to_percent / 100 - begin;
    const auto first = static_cast<std::uint32_t>(begin + all * worker / config.workers);
    const auto end = static_cast<std::uint32_t>(begin + all * (worker + 1) / config.workers);
    return scenario::EntityRange{first, end - first, has_health, has_sprite};
  };
  return {range(0, 70, false, false), range(70, 90, true, false), range(90, 96, false, true),
          range(96, 100, true, true)};
}

void spin_until(const std::atomic<unsigned>& counter, unsigned value) {
  for (unsigned spins = 1; counter.load(std::memory_order_acquire) < value; ++spins) {
    // Yielding lets the run progress when there are more workers than cores.
    if (spins % 4096 == 0) std::this_thread::yield();
  }
}

/// Keeps the threads off the calling thread's CPU, as Orrery does with its worker threads.
void exclude_current_cpu(std::span<std::jthread> threads) {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) return;
  if (std::cmp_less_equal(CPU_COUNT(&allowed), threads.size())) return;
  CPU_CLR(sched_getcpu(), &allowed);
  for (std::jthread& thread : threads) {
    pthread_setaffinity_np(thread.native_handle(), sizeof allowed, &allowed);
  }
}

/// Runs the million scenario without an ECS, with one thread for each partition.
class Yardstick final : public ScenarioRunner {
 public:
  Yardstick(Layout layout, ScenarioConfig config) : workers_(config.workers) {
    for (unsigned i = 0; i < config.workers; ++i) {
      workers_[i].partition = layout(ranges_of(i, config));
    }
  }

  Totals run(unsigned ticks, Timings& timings) override {
    std::atomic<unsigned> started = 0;
    for (Worker& worker : workers_) worker.done = 0;
    std::vector<std::jthread> threads;
    for (Worker& worker : std::span(workers_).subspan(1)) {
      threads.emplace_back([&] {
        for (unsigned tick = 1; tick <= ticks; ++tick) {
          spin_until(started, tick);
          worker.run(tick);
        }
      });
    }
    exclude_current_cpu(threads);

    for (unsigned tick = 1; tick <= ticks; ++tick) {
      const Clock::time_point start = Clock::now();
      started.store(tick, std::memory_order_release);
      workers_[0].run(tick);
      for (const Worker& worker : workers_) spin_until(worker.done, tick);
      timings.add_tick(Clock::now() - start);
      for (std::size_t i = 0; i < workers_.size(); ++i) timings.add_busy(i, workers_[i].busy);
    }
    return totals();
  }

 private:
  /// Holds one thread's state, on its own cache line.
  struct alignas(64) Worker {
    std::unique_ptr<Partition> partition;
    scenario::Counts counts;
    Clock::duration busy{};
    std::atomic<unsigned> done = 0;

    void run(unsigned tick) {
      const Clock::time_point start = Clock::now();
      counts = partition->tick();
      busy = Clock::now() - start;
      done.store(tick, std::memory_order_release);
    }
  };

  [[nodiscard]] Totals totals() const {
    Totals sum;
    for (const Worker& worker : workers_) {
      if (worker.counts.dead > 0) {
        throw std::runtime_error("the yardsticks cannot run past a death");
      }
      sum.near_camera += worker.counts.near_camera;
      sum.healthy += worker.counts.healthy;
      sum.visible += worker.counts.visible;
    }
    return sum;
  }

  std::vector<Worker> workers_;
};

}  // namespace

std::unique_ptr<ScenarioRunner> make_yardstick(Layout layout, ScenarioConfig config) {
  return std::make_unique<Yardstick>(layout, config);
}

}  // namespace orrery::bench
