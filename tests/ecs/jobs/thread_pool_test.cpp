#include "jobs/thread_pool.hpp"

#include <atomic>
#include <ctime>
#include <latch>
#include <thread>

#include "sim.hpp"

namespace orrery::test {

TEST_CASE("a pool runs every job once, and no worker runs two at a time") {
  const std::size_t workers = GENERATE(1, 2, 8);
  detail::ThreadPool pool(workers);
  for (const std::size_t jobs : {0, 1, 2, 7, 20'000, 100'000}) {
    std::vector<int> runs(jobs);
    std::vector<std::size_t> by_worker(workers);
    pool.run(jobs, workers - 1, [&](std::size_t job, std::size_t worker) {
      ++runs[job];
      ++by_worker.at(worker);
    });
    CHECK(std::ranges::count(runs, 1) == std::ssize(runs));
    CHECK(std::reduce(by_worker.begin(), by_worker.end()) == jobs);
  }
}

TEST_CASE("work with no helpers runs on the calling thread, as worker 0") {
  detail::ThreadPool pool(4);
  std::atomic<int> inline_jobs = 0;
  pool.run(1000, 0, [&, caller = std::this_thread::get_id()](std::size_t, std::size_t worker) {
    if (worker == 0 && std::this_thread::get_id() == caller) ++inline_jobs;
  });
  CHECK(inline_jobs == 1000);
}

TEST_CASE("the jobs queued behind a blocked job are stolen") {
  constexpr int jobs = 100;
  const std::size_t stuck = GENERATE(0, 50, 99);
  detail::ThreadPool pool(2);
  std::latch others(jobs - 1);
  pool.run(jobs, 1, [&](std::size_t job, std::size_t) {
    job == stuck ? others.wait() : others.count_down();
  });
  CHECK(others.try_wait());
}

TEST_CASE("no wake-up is lost just after start or as workers park, and stop always joins") {
  constexpr std::size_t workers = 3;
  Random random(1);
  std::atomic<std::size_t> met = 0;
  for (int life = 0; life < 40; ++life) {
    detail::ThreadPool pool(workers);
    for (int round = 0; round < life % 4 * 4; ++round) {
      // The round ends only if every worker arrives, so a lost wake-up hangs the test.
      std::latch everyone(workers);
      pool.run(workers, workers - 1, [&](std::size_t, std::size_t) {
        everyone.arrive_and_wait();
        ++met;
      });
      // The sleep does not wait for an event: it varies how far the workers have got with parking.
      std::this_thread::sleep_for(std::chrono::microseconds(random.below(2) * random.below(500)));
    }
  }
  CHECK(met == 240 * workers);
}

TEST_CASE("idle workers use no CPU") {
  detail::ThreadPool pool(3);
  pool.run(100, 2, [](std::size_t, std::size_t) {});
  bool rested = false;
  for (int attempt = 0; attempt < 100 && !rested; ++attempt) {
    const std::clock_t before = std::clock();
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
    rested = std::clock() - before < CLOCKS_PER_SEC / 1000;
  }
  CHECK(rested);
}

}  // namespace orrery::test
