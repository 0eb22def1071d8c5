#include <array>
#include <set>

#include <orrery/random.hpp>

#include "../../catch.hpp"

using orrery::Random;

namespace {

/// Whether 16,000 draws spread evenly over 16 bins. Chance alone fails this 1 time in 10,000.
template <class Draw>
bool spreads_evenly(Draw draw) {
  std::array<double, 16> bins{};
  for (std::uint64_t i = 0; i < 16'000; ++i) ++bins.at(draw(i));
  double chi_squared = 0;
  for (const double count : bins) chi_squared += (count - 1000) * (count - 1000) / 1000;
  return chi_squared < 44.3;
}

}  // namespace

TEST_CASE("a seed gives the same numbers in every release") {
  Random random(42, 7);
  CHECK(random.next() == 0x714b7856c46b65de);
  CHECK(random.below(1000) == 943);
  CHECK(random.uniform() == 0x1.431dccp-1F);
}

TEST_CASE("neighbouring seeds and streams share no numbers") {
  std::set<std::uint64_t> seen;
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    for (std::uint64_t stream = 0; stream < 20; ++stream) {
      Random random(seed, stream);
      for (int i = 0; i < 20; ++i) seen.insert(random.next());
    }
  }
  CHECK(seen.size() == 8000);
}

TEST_CASE("draws are even along a stream, across streams and across seeds") {
  Random random(1);
  CHECK(spreads_evenly([&](std::uint64_t) { return random.below(16); }));
  CHECK(spreads_evenly([&](std::uint64_t) { return random.below(0xC0000000) / 0x0C000000; }));
  CHECK(spreads_evenly([&](std::uint64_t) { return std::size_t(random.uniform(-8, 8) + 8); }));
  CHECK(spreads_evenly([](std::uint64_t i) { return Random(1, i).below(16); }));
  CHECK(spreads_evenly([](std::uint64_t i) { return Random(i).next() % 16; }));
}

TEST_CASE("draws respect the bounds of each range") {
  Random random(3);
  int never = 0;
  int always = 0;
  int quarter = 0;
  for (int i = 0; i < 10'000; ++i) {
    never += random.chance(0) || random.below(0) != 0 || random.below(1) != 0 ? 1 : 0;
    always += random.chance(1) ? 1 : 0;
    quarter += random.chance(0.25F) ? 1 : 0;
  }
  CHECK(never == 0);
  CHECK(always == 10'000);
  CHECK(quarter == Approx(2500).margin(200));
}
