#include <chrono>
#include <condition_variable>
#include <mutex>

#include "sim.hpp"

namespace orrery::test {
namespace {

using namespace std::chrono_literals;

/// Detects whether two threads are ever inside `enter` at the same time.
class OverlapDetector {
 public:
  /// Waits briefly for another thread, which also makes the caller's work heavy enough to wake a
  /// helper.
  void enter() {
    std::unique_lock lock(mutex_);
    overlapped_ = overlapped_ || inside_ > 0;
    ++inside_;
    arrived_.notify_all();
    arrived_.wait_for(lock, 5ms, [this] { return overlapped_; });
    --inside_;
  }
  /// Ticks until two threads overlap, and returns whether they did.
  bool happens_in(App& app, int ticks = 1000) {
    for (int done = 0; done < ticks && !overlapped_; ++done) app.tick();
    return overlapped_;
  }

 private:
  std::mutex mutex_;
  std::condition_variable arrived_;
  int inside_ = 0;
  bool overlapped_ = false;
};

}  // namespace

TEST_CASE("independent systems run at once") {
  Sim sim(2);
  OverlapDetector overlap;
  sim.app.system("one").run([&](Score&) { overlap.enter(); });
  sim.app.system("other").run([&](Totals&) { overlap.enter(); });
  CHECK(overlap.happens_in(sim.app));
}

TEST_CASE("a system that takes World& runs alone") {
  Sim sim(4);
  OverlapDetector overlap;
  sim.app.system("whole").before("later").run([&](World&) { overlap.enter(); });
  sim.app.system("later").run([&] { overlap.enter(); });
  sim.app.system("unrelated").run([] {});
  sim.app.system("earlier").before("later").run([&] { overlap.enter(); });
  CHECK_FALSE(overlap.happens_in(sim.app, 5));
}

TEST_CASE("a heavy system over a few thousand entities runs in parallel, even with large chunks") {
  Sim sim(2, {});
  sim.spawn_numbered(4000);
  OverlapDetector overlap;
  sim.app.system("heavy").each([&](const Health& health) {
    if (health.current % 500 == 0) overlap.enter();
  });
  CHECK(overlap.happens_in(sim.app, 200));
}

// The scheduler goes by measured time. Under a sanitizer, even these two jobs take about the 20 us
// that justify a helper.
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
TEST_CASE("a small world is ticked by the calling thread, however many workers there are") {
  Sim sim(14, {});
  sim.spawn_numbered(10);
  sim.app.system("one").each([](Health& health) { ++health.max; });
  sim.app.system("other").run([](Score& score) { ++score.points; });
  int inline_ticks = 0;
  for (int i = 0; i < 500; ++i) {
    const auto helpers = sim.app.tick().worker_busy.subspan(1);
    inline_ticks += std::ranges::count(helpers, 0ns) == 13;
  }
  CHECK(inline_ticks > 450);
}
#endif

TEST_CASE("every one of 20,000 chunks runs once, in each of five systems") {
  Sim sim(GENERATE(1, 2));
  // An archetype for each subset of the tags makes many chunks from few entities.
  std::vector<Patch> tags;
  tags.reserve(15);
  for (int i = 0; i < 15; ++i) tags.emplace_back(sim.world.define({"Tag" + std::to_string(i)}));
  constexpr std::size_t chunks = 20'000;
  for (std::size_t subset = 0; subset < chunks; ++subset) {
    std::vector<Patch> patches;
    for (std::size_t i = 0; i < tags.size(); ++i) {
      if ((subset >> i & 1) != 0) patches.push_back(tags[i]);
    }
    sim.world.spawn_many(1, patches);
  }
  std::vector<Numbers> runs(5, Numbers(chunks));
  for (std::size_t i = 0; i < runs.size(); ++i) {
    sim.app.system("fan" + std::to_string(i)).each([&mine = runs[i]](Entity entity) {
      ++mine[entity.index()];
    });
  }
  sim.tick(2);
  for (const Numbers& mine : runs) CHECK(std::ranges::count(mine, 2) == chunks);
}

}  // namespace orrery::test
