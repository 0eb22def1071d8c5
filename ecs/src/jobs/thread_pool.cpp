#include "jobs/thread_pool.hpp"

#include <pthread.h>
#include <sched.h>

#include <algorithm>
#include <utility>

#include "orrery/host/cpu_count.hpp"
#include "orrery/host/game_code.hpp"

namespace orrery::detail {
namespace {

std::atomic<void (*)()> worker_start_hook = nullptr;

std::uint64_t range_of(std::uint64_t first, std::uint64_t end) { return end << 32 | first; }
std::uint64_t first_of(std::uint64_t range) { return range & 0xFFFFFFFF; }
std::uint64_t end_of(std::uint64_t range) { return range >> 32; }

}  // namespace

// Workers spin only if each can have a CPU. Otherwise a spinning worker would keep another from
// working.
ThreadPool::ThreadPool(std::size_t workers)
    : workers_(workers), spin_duration_(workers > 1 && workers <= host::usable_cpus() ? 100 : 0) {
  try {
    for (std::size_t worker = 1; worker < workers; ++worker) {
      threads_.emplace_back([this, worker] { worker_main(worker); });
    }
  } catch (...) {
    stop();
    throw;
  }
}

ThreadPool::~ThreadPool() { stop(); }

void ThreadPool::stop() {
  stopping_ = true;
  for (Worker& worker : workers_) wake(worker);
  for (std::thread& thread : threads_) thread.join();
}

template <class Ready>
void ThreadPool::wait(Worker& worker, Ready ready) {
  const auto deadline = std::chrono::steady_clock::now() + spin_duration_;
  while (std::chrono::steady_clock::now() < deadline) {
    if (ready()) return;
  }
  std::unique_lock lock(worker.mutex);
  worker.woken.wait(lock, ready);
}

void ThreadPool::wake(Worker& worker) {
  // Taking the lock prevents a lost wake-up: the worker has either not yet checked its condition,
  // or is already parked.
  {
    const std::scoped_lock lock(worker.mutex);
  }
  worker.woken.notify_one();
}

void ThreadPool::dispatch(std::size_t jobs, std::size_t helpers) {
  const std::size_t participants =
      std::min({helpers, workers() - 1, std::max<std::size_t>(jobs, 1) - 1}) + 1;
  if (participants == 1) {
    for (std::size_t job = 0; job < jobs; ++job) call_(function_, job, 0);
    return;
  }
  keep_helpers_off_callers_cpu();
  participants_ = participants;
  fegetmode(&float_mode_);
  for (std::size_t i = 0; i < participants; ++i) {
    workers_[i].range = range_of(jobs * i / participants, jobs * (i + 1) / participants);
  }
  join_state_ = open_bit;
  for (std::size_t i = 1; i < participants; ++i) {
    if (!workers_[i].signalled.exchange(true)) wake(workers_[i]);
  }
  run_jobs(0);
  if (join_state_.fetch_and(~open_bit) != open_bit)
    wait(workers_[0], [this] { return join_state_ == 0; });
}

// When every CPU is busy for a moment, Linux queues a woken thread behind the thread that woke it,
// and can leave it there for milliseconds after another CPU has fallen idle.
void ThreadPool::keep_helpers_off_callers_cpu() {
  const int cpu = sched_getcpu();
  cpu_set_t allowed;
  if (std::exchange(callers_cpu_, cpu) == cpu ||
      sched_getaffinity(0, sizeof allowed, &allowed) != 0)
    return;
  if (std::cmp_less(CPU_COUNT(&allowed), workers())) return;
  CPU_CLR(cpu, &allowed);
  for (std::thread& thread : threads_)
    pthread_setaffinity_np(thread.native_handle(), sizeof allowed, &allowed);
}

void ThreadPool::worker_main(std::size_t worker) {
  pthread_setname_np(pthread_self(), "orrery-worker");
  if (const auto hook = worker_start_hook.load()) hook();
  Worker& self = workers_[worker];
  while (true) {
    wait(self, [&] { return self.signalled || stopping_; });
    if (stopping_) return;
    self.signalled = false;

    std::uint32_t seen = join_state_;
    while ((seen & open_bit) != 0 && !join_state_.compare_exchange_weak(seen, seen + 1)) {
    }
    if ((seen & open_bit) == 0) continue;
    // The worker may have been signalled for an earlier run, and not be needed in this one.
    if (worker < participants_) {
      fesetmode(&float_mode_);
      run_jobs(worker);
    }
    if (join_state_.fetch_sub(1) == 1) wake(workers_[0]);
  }
}

void ThreadPool::run_jobs(std::size_t worker) {
  std::atomic<std::uint64_t>& own = workers_[worker].range;
  do {
    for (std::uint64_t range = own; first_of(range) < end_of(range);) {
      if (!own.compare_exchange_weak(range, range + 1)) continue;
      call_(function_, first_of(range), worker);
      range = own;
    }
  } while (steal(worker));
}

bool ThreadPool::steal(std::size_t thief) {
  for (std::size_t step = 1; step < participants_; ++step) {
    std::atomic<std::uint64_t>& theirs = workers_[(thief + step) % participants_].range;
    for (std::uint64_t range = theirs; first_of(range) < end_of(range);) {
      const std::uint64_t middle = (first_of(range) + end_of(range)) / 2;
      if (!theirs.compare_exchange_weak(range, range_of(first_of(range), middle))) continue;
      workers_[thief].range = range_of(middle, end_of(range));
      return true;
    }
  }
  return false;
}

}  // namespace orrery::detail

void orrery::host::on_worker_start(void (*function)()) { detail::worker_start_hook = function; }
