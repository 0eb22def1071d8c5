#include "views/frame_throttle.hpp"

#include <algorithm>
#include <numeric>

#include "../catch.hpp"

namespace orrery::server {
namespace {

using std::chrono::microseconds;

/// Runs 1,000 ticks that take 2 ms of 16, with streams that want a frame after each.
struct ThrottledTicks {
  static constexpr Duration period = microseconds(16'000);
  static constexpr int ticks = 1000;

  explicit ThrottledTicks(const std::vector<int>& costs_us) : frames(costs_us.size()) {
    std::vector<CaptureAccount> accounts(costs_us.size());
    std::vector<CaptureAccount*> all(accounts.size());
    std::iota(all.begin(), all.end(), accounts.data());
    for (int tick = 0; tick < ticks; ++tick) {
      repay(all, capture_allowance(period, microseconds(2000)));
      admit(all, all.size(), period);
      Duration capture{};
      for (std::size_t i = 0; i < accounts.size(); ++i) {
        if (accounts[i].times_held_back != 0) continue;
        accounts[i].charge(microseconds(costs_us[i]));
        capture += microseconds(costs_us[i]);
        ++frames[i];
      }
      total += capture;
      if (tick > 0) longest = std::max(longest, capture);
    }
  }

  std::vector<int> frames;
  Duration total{};
  /// Leaves out the first tick, when no cost is known.
  Duration longest{};
};

TEST_CASE("streams whose frames fit the spare time get every frame") {
  CHECK(ThrottledTicks({4000, 3000, 900, 10}).frames == std::vector(4, ThrottledTicks::ticks));
}

TEST_CASE("costly streams share half of the time equally, and a cheap one loses nothing") {
  const ThrottledTicks run({40'000, 10'000, 100});
  CHECK(run.total < ThrottledTicks::period * ThrottledTicks::ticks * 51 / 100);
  CHECK(run.frames[0] >= 95);
  CHECK(run.frames[1] >= 4 * 95);
  CHECK(run.frames[2] == ThrottledTicks::ticks);
}

TEST_CASE("many costly streams take turns, and do not fall on one tick") {
  const ThrottledTicks run(std::vector(50, 5000));
  CHECK(run.longest <= ThrottledTicks::period);
  CHECK(std::ranges::min(run.frames) >= 30);
}

TEST_CASE("between rare ticks, a stream may use its share of half the period") {
  CaptureAccount account;
  const std::vector due{&account};
  account.charge(std::chrono::seconds(2));
  admit(due, 2, std::chrono::seconds(10));
  CHECK(account.times_held_back == 0);
  account.charge(std::chrono::seconds(1));
  admit(due, 2, std::chrono::seconds(10));
  CHECK(account.times_held_back == 1);
}

TEST_CASE("ticks that overrun still leave time for frames") {
  CHECK(capture_allowance(microseconds(16'000), microseconds(50'000)) == microseconds(1000));
}

}  // namespace
}  // namespace orrery::server
