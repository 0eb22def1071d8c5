#include <algorithm>
#include <cmath>
#include <limits>
#include <tuple>
#include <vector>

#include <orrery/random.hpp>
#include <orrery/spatial_index.hpp>

#include "../../catch.hpp"
#include "allocation_counter.hpp"

using orrery::Entity;
using orrery::Neighbor;
using orrery::Random;
using orrery::SpatialIndex;
using orrery::Vec2;
using orrery::Vec3;

namespace {

constexpr float unlimited = std::numeric_limits<float>::infinity();

template <class Vec>
using Points = std::vector<typename SpatialIndex<Vec>::Point>;

enum class Layout { even, lattice, one_spot, outliers, every_scale };

float coordinate(Layout layout, Random& random) {
  switch (layout) {
    case Layout::even:
      return random.uniform(-100, 100);
    case Layout::lattice:
      return static_cast<float>(random.below(5));
    case Layout::one_spot:
      return 3;
    case Layout::outliers:
      return random.uniform(-1, 1) * (random.chance(0.01F) ? 3e38F : 100);
    case Layout::every_scale:
      return std::ldexp(random.uniform(-1, 1), static_cast<int>(random.below(276)) - 149);
  }
  return 0;
}

template <class Vec>
Vec place(Layout layout, Random& random) {
  Vec v{coordinate(layout, random), coordinate(layout, random)};
  if constexpr (std::same_as<Vec, Vec3>) v.z = coordinate(layout, random);
  return v;
}

/// The ids are shuffled, so that a tie broken by order of assignment cannot pass for one broken by
/// id.
template <class Vec>
Points<Vec> scatter(Layout layout, std::uint32_t count, Random& random) {
  Points<Vec> points;
  for (std::uint32_t i = 0; i < count; ++i) {
    points.push_back({Entity(i, 1 + random.below(1000)), place<Vec>(layout, random)});
  }
  return points;
}

template <class Vec>
void sort_nearest_first(std::vector<Neighbor<Vec>>& found) {
  std::ranges::sort(found, {}, [](const Neighbor<Vec>& neighbor) {
    return std::pair(neighbor.distance_squared, neighbor.entity.id());
  });
}

template <class Vec>
std::vector<Neighbor<Vec>> scan(const Points<Vec>& points, Vec center, float radius) {
  std::vector<Neighbor<Vec>> found;
  for (const auto& [entity, position] : points) {
    const float squared = distance_squared(position, center);
    if (squared <= radius * radius) found.push_back({entity, position, squared});
  }
  sort_nearest_first(found);
  return found;
}

template <class Vec>
std::vector<Neighbor<Vec>> within(const SpatialIndex<Vec>& index, Vec center, float radius) {
  std::vector<Neighbor<Vec>> found;
  index.each_within(center, radius, [&](const Neighbor<Vec>& one) { found.push_back(one); });
  return found;
}

template <class Vec>
void check_against_scan(const SpatialIndex<Vec>& index, const Points<Vec>& points, Vec center,
                        float radius) {
  std::vector<Neighbor<Vec>> expected = scan(points, center, radius);
  std::vector<Neighbor<Vec>> found = within(index, center, radius);
  sort_nearest_first(found);
  REQUIRE(found == expected);
  REQUIRE(index.nearest(center, radius) ==
          (expected.empty() ? std::nullopt : std::optional(expected.front())));

  const auto odd = [](const Neighbor<Vec>& one) { return one.entity.index() % 2 == 1; };
  std::erase_if(expected, std::not_fn(odd));
  expected.resize(std::min<std::size_t>(expected.size(), 7));
  std::vector<Neighbor<Vec>> out(7);
  REQUIRE(std::ranges::equal(index.nearest(center, radius, out, odd), expected));
}

}  // namespace

TEMPLATE_TEST_CASE("spatial searches find what a scan of every point finds", "", Vec2, Vec3) {
  const Layout layout = GENERATE(Layout::even, Layout::lattice, Layout::one_spot, Layout::outliers,
                                 Layout::every_scale);
  Random random(1);
  SpatialIndex<TestType> index;
  for (const std::uint32_t count : {700, 0, 1, 13, 100}) {
    CAPTURE(layout, count);
    const Points<TestType> points = scatter<TestType>(layout, count, random);
    index.assign(points);
    REQUIRE(index.size() == count);
    for (const float radius : {0.0F, 1.0F, 2.0F, 30.0F, 1e15F, unlimited}) {
      check_against_scan(index, points, place<TestType>(layout, random), radius);
      check_against_scan(index, points, place<TestType>(Layout::even, random), radius);
    }
  }
}

TEMPLATE_TEST_CASE("a small radius finds what a large one does there, in the same order", "", Vec2,
                   Vec3) {
  const Layout layout = GENERATE(Layout::even, Layout::lattice, Layout::outliers);
  Random random(6);
  SpatialIndex<TestType> index;
  index.assign(scatter<TestType>(layout, 2000, random));
  for (int search = 0; search < 40; ++search) {
    const auto center = place<TestType>(layout, random);
    const auto radius = static_cast<float>(random.below(layout == Layout::lattice ? 3 : 40));
    std::vector<Neighbor<TestType>> expected = within(index, center, unlimited);
    std::erase_if(expected,
                  [&](const auto& one) { return one.distance_squared > radius * radius; });
    REQUIRE(within(index, center, radius) == expected);
  }
}

TEST_CASE("a point whose squared distance underflows is within a radius of 0") {
  SpatialIndex<Vec2> index;
  Points<Vec2> points;
  for (std::uint32_t i = 0; i < 100; ++i) {
    points.push_back({Entity(i, 1), {1e-26F * static_cast<float>(i), 0}});
  }
  index.assign(points);
  CHECK(within(index, {}, 0).size() == 100);
}

// A replay depends on this order, so the digests must never change.
TEMPLATE_TEST_CASE("searches call back in the order that stored worlds ran with", "", Vec2, Vec3) {
  Random random(7);
  std::uint64_t digest = 0;
  const auto note = [&](const Neighbor<TestType>& one) {
    digest = digest * 1'000'003 + one.entity.id();
    return one.entity.index() % 3 != 0;
  };
  SpatialIndex<TestType> index;
  std::vector<Neighbor<TestType>> out(5);
  for (const Layout layout :
       {Layout::even, Layout::lattice, Layout::one_spot, Layout::outliers, Layout::every_scale}) {
    index.assign(scatter<TestType>(layout, 1500, random));
    for (const float radius : {1.0F, 15.0F, unlimited}) {
      index.each_within(place<TestType>(layout, random), radius, note);
      std::ranges::for_each(index.nearest(place<TestType>(layout, random), radius, out, note),
                            note);
    }
  }
  CHECK(digest == (std::same_as<TestType, Vec2> ? 0x1E520E04173FF662U : 0xEABFB22749E4F8B5U));
}

TEST_CASE("equally near points of one entity come in the order that stored worlds ran with") {
  const Entity wall(1, 1);
  SpatialIndex<Vec2> index;
  index.assign(Points<Vec2>{{wall, {1, 0}}, {wall, {0, 1}}, {wall, {-1, 0}}});
  std::vector<Neighbor<Vec2>> out(2);
  REQUIRE(index.nearest({}, 2, out).size() == 2);
  CHECK(out[0].position.x == 1);
  CHECK(out[1].position.x == -1);
}

TEST_CASE("the order of a radius search does not depend on what the index held before") {
  Random random(2);
  const Points<Vec2> points = scatter<Vec2>(Layout::lattice, 500, random);
  SpatialIndex<Vec2> fresh;
  SpatialIndex<Vec2> used;
  used.assign(scatter<Vec2>(Layout::even, 2000, random));
  used.assign(points);
  fresh.assign(points);
  CHECK(within(fresh, {}, unlimited).size() == 500);
  CHECK(within(used, {}, unlimited) == within(fresh, {}, unlimited));
}

TEST_CASE("positions, centres and radii that are not numbers match nothing") {
  const float nan = std::nanf("");
  SpatialIndex<Vec3> index;
  index.assign(Points<Vec3>{{Entity(1), {nan, 0, 0}},
                            {Entity(2), {0, unlimited, 0}},
                            {Entity(3), {0, 0, -unlimited}},
                            {Entity(4), {}}});
  CHECK(within(index, {}, unlimited) == std::vector<Neighbor<Vec3>>{{Entity(4), {}, 0}});
  for (const float radius : {-1.0F, nan}) {
    CHECK(within(index, {}, radius).empty());
    CHECK_FALSE(index.nearest({}, radius));
  }
  for (const float x : {unlimited, nan}) {
    CHECK(within(index, {x, 0, 0}, unlimited).empty());
    CHECK_FALSE(index.nearest({x, 0, 0}, unlimited));
  }
  CHECK(index.nearest({}, 1, std::span<Neighbor<Vec3>>()).empty());
}

TEST_CASE("a search for the nearest tests few candidates, in a cluster or among outliers") {
  const Layout layout = GENERATE(Layout::one_spot, Layout::lattice, Layout::outliers);
  Random random(3);
  SpatialIndex<Vec2> index;
  index.assign(scatter<Vec2>(layout, 40'000, random));
  int weighed = 0;
  const auto count = [&](const Neighbor<Vec2>&) { return ++weighed > 0; };
  for (int i = 0; i < 100; ++i) {
    REQUIRE(index.nearest(place<Vec2>(Layout::even, random), unlimited, count));
  }
  CHECK(weighed < 100 * 12);
}

TEST_CASE("a warm spatial index allocates nothing, however the points lie") {
  const Layout layout = GENERATE(Layout::even, Layout::outliers, Layout::every_scale);
  Random random(4);
  const Points<Vec3> points = scatter<Vec3>(layout, 1000, random);
  SpatialIndex<Vec3> index;
  index.assign(scatter<Vec3>(Layout::one_spot, 1000, random));
  std::vector<Neighbor<Vec3>> out(10);
  std::size_t found = 0;
  const auto use = [&] {
    index.assign(points);
    index.each_within({}, unlimited, [&](const Neighbor<Vec3>&) { ++found; });
    found += index.nearest({}, unlimited, out).size();
  };
  CHECK(orrery::test::allocations_in(use) == 0);
  CHECK(found == 1010);
}

TEST_CASE("all_within tests each neighbour, and stops at the first that fails") {
  Random random(5);
  SpatialIndex<Vec2> index;
  index.assign(scatter<Vec2>(Layout::even, 1000, random));
  const int failing = GENERATE(1, 300, 1001);
  int tested = 0;
  const auto test = [&](const Neighbor<Vec2>&) { return ++tested != failing; };
  CHECK(index.all_within({}, unlimited, test) == (failing > 1000));
  CHECK(tested == std::min(failing, 1000));
}
