#pragma once

// The C library's trigonometry differs in its last bit between versions and instruction sets, which
// makes a replay diverge. These functions use only operations that IEEE 754 defines exactly.
// They work in doubles and round once, and they select instead of branching, so loops vectorise.

#include <cmath>
#include <numbers>

namespace orrery {

inline constexpr float pi = std::numbers::pi_v<float>;

namespace detail {

/// Converts an angle to turns, reduced to the range from -1/2 to 1/2.
inline double turns(float radians) {
  const double whole = radians * (std::numbers::inv_pi / 2);
  return whole - std::rint(whole);
}

/// The sine of at most a quarter turn, by Taylor's series. The first term left out is below 1e-9.
inline double quarter_sine(double turns) {
  const double x = turns * (2 * std::numbers::pi);
  const double square = x * x;
  double sum = 1.0 / 6227020800;
  sum = 1.0 / 39916800 - square * sum;
  sum = 1.0 / 362880 - square * sum;
  sum = 1.0 / 5040 - square * sum;
  sum = 1.0 / 120 - square * sum;
  sum = 1.0 / 6 - square * sum;
  return x * (1 - square * sum);
}

inline double sine(double turns) {
  return quarter_sine(std::abs(turns) > 0.25 ? std::copysign(0.5, turns) - turns : turns);
}

inline double cosine(double turns) { return quarter_sine(0.25 - std::abs(turns)); }

/// The arctangent of a slope from 0 to 1. Steep slopes are turned back by 45 degrees first, which
/// leaves at most tan(pi / 8), where the series has converged by its tenth term.
inline double octant_angle(double slope) {
  const bool steep = slope > std::numbers::sqrt2 - 1;
  const double x = steep ? (slope - 1) / (slope + 1) : slope;
  const double square = x * x;
  double sum = 1.0 / 17 - square * (1.0 / 19);
  sum = 1.0 / 15 - square * sum;
  sum = 1.0 / 13 - square * sum;
  sum = 1.0 / 11 - square * sum;
  sum = 1.0 / 9 - square * sum;
  sum = 1.0 / 7 - square * sum;
  sum = 1.0 / 5 - square * sum;
  sum = 1.0 / 3 - square * sum;
  return (steep ? std::numbers::pi / 4 : 0) + x * (1 - square * sum);
}

inline double angle(double y, double x) {
  const double run = std::abs(x);
  const double rise = std::abs(y);
  const double ratio = (rise > run ? run : rise) / (rise > run ? rise : run);
  // Two zeros and two infinities have no ratio.
  const double diagonal = run == 0 ? 0 : 1;
  const double octant = octant_angle(rise == run ? diagonal : ratio);
  const double quadrant = rise > run ? std::numbers::pi / 2 - octant : octant;
  return std::copysign(std::copysign(1.0, x) < 0 ? std::numbers::pi - quadrant : quadrant, y);
}

/// The third side of a right triangle whose hypotenuse is 1.
inline double other_side(double side) { return std::sqrt((1 - side) * (1 + side)); }

}  // namespace detail

inline float sin(float radians) { return static_cast<float>(detail::sine(detail::turns(radians))); }

inline float cos(float radians) {
  return static_cast<float>(detail::cosine(detail::turns(radians)));
}

inline float tan(float radians) {
  const double turns = detail::turns(radians);
  return static_cast<float>(detail::sine(turns) / detail::cosine(turns));
}

/// The angle from the x axis to the point (x, y), from -pi to pi.
inline float atan2(float y, float x) { return static_cast<float>(detail::angle(y, x)); }

inline float asin(float sine) {
  return static_cast<float>(detail::angle(sine, detail::other_side(sine)));
}

inline float acos(float cosine) {
  return static_cast<float>(detail::angle(detail::other_side(cosine), cosine));
}

}  // namespace orrery
