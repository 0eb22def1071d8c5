#include <bit>
#include <cmath>
#include <limits>

#include <orrery/math.hpp>
#include <orrery/random.hpp>

#include "../../catch.hpp"

using orrery::pi;
using orrery::Quat;
using orrery::Vec2;
using orrery::Vec3;

namespace {

constexpr float infinite = std::numeric_limits<float>::infinity();

bool close(Vec3 a, Vec3 b) { return distance(a, b) < 1e-6F; }

/// Returns the worst error of `ours` from `low` to `high`, in units in the last place.
template <class Ours, class Exact>
double worst_error(float low, float high, Ours ours, Exact exact) {
  orrery::Random random(1);
  double worst = 0;
  for (int i = 0; i < 20'000; ++i) {
    const float x = random.uniform(low, high);
    const double expected = exact(static_cast<double>(x));
    const double error = std::abs(ours(x) - expected) / std::ldexp(1.0, std::ilogb(expected) - 23);
    if (!(error <= worst)) worst = error;
    if (std::isnan(worst)) break;
  }
  return worst;
}

}  // namespace

TEST_CASE("trigonometry is right to the last place") {
  CHECK(worst_error(-100, 100, orrery::sin, [](double x) { return std::sin(x); }) < 1);
  CHECK(worst_error(-1e-20F, 1e-20F, orrery::sin, [](double x) { return std::sin(x); }) < 1);
  CHECK(worst_error(-100, 100, orrery::cos, [](double x) { return std::cos(x); }) < 1);
  CHECK(worst_error(-100, 100, orrery::tan, [](double x) { return std::tan(x); }) < 1);
  CHECK(worst_error(-1, 1, orrery::asin, [](double x) { return std::asin(x); }) < 1);
  CHECK(worst_error(-1, 1, orrery::acos, [](double x) { return std::acos(x); }) < 1);
  for (const float x : {-3.0F, -1e-9F, 0.5F, 1e9F}) {
    const auto ours = [x](float y) { return orrery::atan2(y, x); };
    CHECK(worst_error(-10, 10, ours, [x](double y) { return std::atan2(y, double{x}); }) < 1);
  }
}

TEST_CASE("trigonometry keeps its bits on every compiler, optimisation level and CPU") {
  orrery::Random random(2);
  std::uint64_t digest = 0;
  for (int i = 0; i < 20'000; ++i) {
    const float angle = random.uniform(-1000, 1000);
    const float side = random.uniform(-1, 1);
    for (const float result :
         {orrery::sin(angle), orrery::cos(angle), orrery::tan(angle), orrery::asin(side),
          orrery::acos(side), orrery::atan2(side, angle)}) {
      digest = digest * 1'000'003 + std::bit_cast<std::uint32_t>(result);
    }
  }
  CHECK(digest == 0x59ee3619d3a138c5);
}

TEST_CASE("atan2 treats zeros and infinities as the C library does") {
  const auto y = GENERATE(0.0F, -0.0F, 1.0F, -1.0F, infinite, -infinite);
  const auto x = GENERATE(0.0F, -0.0F, 1.0F, -1.0F, infinite, -infinite);
  const auto expected = static_cast<float>(std::atan2(double{y}, double{x}));
  CHECK(std::bit_cast<std::uint32_t>(orrery::atan2(y, x)) ==
        std::bit_cast<std::uint32_t>(expected));
}

TEST_CASE("a huge angle gives a point on the unit circle, and NaN gives NaN") {
  for (const float angle : {1e10F, -1e20F, std::numeric_limits<float>::max()}) {
    CHECK(length(Vec2{orrery::cos(angle), orrery::sin(angle)}) == Approx(1));
  }
  CHECK(std::isnan(orrery::sin(infinite)));
  CHECK(std::isnan(orrery::cos(std::nanf(""))));
  CHECK(std::isnan(orrery::atan2(std::nanf(""), 1)));
  CHECK(std::isnan(orrery::atan2(0, std::nanf(""))));
  CHECK(std::isnan(orrery::acos(1.5F)));
}

TEST_CASE("vectors add, scale and multiply by component") {
  Vec3 v{1, 2, 3};
  v += Vec3{4, 5, 6} * 2 - Vec3{2, 4, 6} / 2;
  CHECK(v == Vec3{8, 10, 12});
  CHECK(dot(Vec3{1, 2, 3}, Vec3{4, 5, 6}) == 32);
  CHECK(cross(Vec3{1, 2, 3}, Vec3{4, 5, 7}) == Vec3{-1, 5, -3});
  CHECK(distance(Vec3{1, 1, 1}, Vec3{3, 4, 7}) == 7);

  Vec2 flat{1, 2};
  flat -= 2 * -Vec2{4, 5};
  flat /= 3;
  CHECK(flat == Vec2{3, 4});
  CHECK(length(flat) == 5);
  CHECK(cross(Vec2{2, 1}, flat) == 5);
  CHECK(lerp(Vec2{1, 0}, flat, 0.25F) == Vec2{1.5F, 1});
  CHECK(distance(rotated(flat, pi / 2), Vec2{-4, 3}) < 1e-6F);
}

TEST_CASE("normalising zero gives no NaN") {
  CHECK(normalized(Vec2{0, -4}) == Vec2{0, -1});
  CHECK(normalized(Vec2{}) == Vec2{});
  CHECK(normalized(Vec3{0, 0, 8}) == Vec3{0, 0, 1});
  CHECK(normalized(Vec3{}) == Vec3{});
  CHECK(normalized(Quat{0, 2, 0, 0}) == Quat{0, 1, 0, 0});
  CHECK(normalized(Quat{0, 0, 0, 0}) == Quat{});
}

TEST_CASE("moving towards a point stops on it") {
  CHECK(move_towards(Vec2{}, Vec2{6, 8}, 5) == Vec2{3, 4});
  CHECK(move_towards(Vec2{}, Vec2{6, 8}, 11) == Vec2{6, 8});
  CHECK(move_towards(Vec3{}, Vec3{0, 0, 4}, 1) == Vec3{0, 0, 1});
  CHECK(move_towards(Vec3{1, 2, 3}, Vec3{1, 2, 3}, 0) == Vec3{1, 2, 3});
}

TEST_CASE("rotations follow the right hand and compose from the right") {
  const Quat about_z = axis_angle(Vec3{0, 0, 1}, pi / 2);
  const Quat about_x = axis_angle(Vec3{1, 0, 0}, pi / 2);
  CHECK(rotated(Vec3{1, 2, 3}, Quat{}) == Vec3{1, 2, 3});
  CHECK(close(rotated(Vec3{1, 0, 0}, about_z), {0, 1, 0}));
  CHECK(close(rotated(Vec3{1, 0, 0}, about_x * about_z), {0, 0, 1}));
  CHECK(close(rotated(Vec3{0, 1, 0}, inverse(about_z)), {1, 0, 0}));
}

TEST_CASE("slerp turns evenly, the short way round") {
  const auto heading = [](float radians) { return axis_angle(Vec3{0, 0, 1}, radians); };
  const Vec3 east{1, 0, 0};
  CHECK(close(rotated(east, slerp(heading(1), heading(2), 0.25F)), rotated(east, heading(1.25F))));
  CHECK(close(rotated(east, slerp(heading(3), heading(-3), 0.5F)), -east));
  CHECK(close(rotated(east, slerp(heading(1), heading(1), 0.5F)), rotated(east, heading(1))));
}
