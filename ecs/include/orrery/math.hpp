#pragma once

#include <cmath>

#include "orrery/reflect.hpp"
#include "orrery/trigonometry.hpp"

namespace orrery {

/// A vector in the plane.
struct Vec2 {
  float x = 0;
  float y = 0;

  friend constexpr bool operator==(Vec2, Vec2) = default;
};
ORRERY_STRUCT(Vec2, x, y);

constexpr Vec2 operator+(Vec2 a, Vec2 b) { return {a.x + b.x, a.y + b.y}; }
constexpr Vec2 operator-(Vec2 a, Vec2 b) { return {a.x - b.x, a.y - b.y}; }
constexpr Vec2 operator-(Vec2 v) { return {-v.x, -v.y}; }
constexpr Vec2 operator*(Vec2 v, float factor) { return {v.x * factor, v.y * factor}; }
constexpr Vec2 operator*(float factor, Vec2 v) { return v * factor; }
constexpr Vec2 operator/(Vec2 v, float divisor) { return {v.x / divisor, v.y / divisor}; }
constexpr Vec2& operator+=(Vec2& a, Vec2 b) { return a = a + b; }
constexpr Vec2& operator-=(Vec2& a, Vec2 b) { return a = a - b; }
constexpr Vec2& operator*=(Vec2& v, float factor) { return v = v * factor; }
constexpr Vec2& operator/=(Vec2& v, float divisor) { return v = v / divisor; }

constexpr float dot(Vec2 a, Vec2 b) { return a.x * b.x + a.y * b.y; }
/// Positive when `b` lies anticlockwise of `a`.
constexpr float cross(Vec2 a, Vec2 b) { return a.x * b.y - a.y * b.x; }
constexpr float length_squared(Vec2 v) { return dot(v, v); }
constexpr float distance_squared(Vec2 a, Vec2 b) { return length_squared(a - b); }
inline float length(Vec2 v) { return std::sqrt(length_squared(v)); }
inline float distance(Vec2 a, Vec2 b) { return length(a - b); }
constexpr Vec2 lerp(Vec2 from, Vec2 to, float share) { return from + (to - from) * share; }

/// Returns `v` scaled to length 1. The zero vector stays zero.
inline Vec2 normalized(Vec2 v) {
  const float size = length(v);
  return v / (size > 0 ? size : 1);
}

/// Moves `from` by `step` towards `to`, and stops exactly at `to`.
inline Vec2 move_towards(Vec2 from, Vec2 to, float step) {
  const float gap = distance(from, to);
  return gap > step ? lerp(from, to, step / gap) : to;
}

/// Returns `v` rotated anticlockwise.
inline Vec2 rotated(Vec2 v, float radians) {
  const float sine = sin(radians);
  const float cosine = cos(radians);
  return {v.x * cosine - v.y * sine, v.x * sine + v.y * cosine};
}

/// A vector in space.
struct Vec3 {
  float x = 0;
  float y = 0;
  float z = 0;

  friend constexpr bool operator==(Vec3, Vec3) = default;
};
ORRERY_STRUCT(Vec3, x, y, z);

constexpr Vec3 operator+(Vec3 a, Vec3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
constexpr Vec3 operator-(Vec3 a, Vec3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
constexpr Vec3 operator-(Vec3 v) { return {-v.x, -v.y, -v.z}; }
constexpr Vec3 operator*(Vec3 v, float factor) {
  return {v.x * factor, v.y * factor, v.z * factor};
}
constexpr Vec3 operator*(float factor, Vec3 v) { return v * factor; }
constexpr Vec3 operator/(Vec3 v, float divisor) {
  return {v.x / divisor, v.y / divisor, v.z / divisor};
}
constexpr Vec3& operator+=(Vec3& a, Vec3 b) { return a = a + b; }
constexpr Vec3& operator-=(Vec3& a, Vec3 b) { return a = a - b; }
constexpr Vec3& operator*=(Vec3& v, float factor) { return v = v * factor; }
constexpr Vec3& operator/=(Vec3& v, float divisor) { return v = v / divisor; }

constexpr float dot(Vec3 a, Vec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
constexpr Vec3 cross(Vec3 a, Vec3 b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
constexpr float length_squared(Vec3 v) { return dot(v, v); }
constexpr float distance_squared(Vec3 a, Vec3 b) { return length_squared(a - b); }
inline float length(Vec3 v) { return std::sqrt(length_squared(v)); }
inline float distance(Vec3 a, Vec3 b) { return length(a - b); }
constexpr Vec3 lerp(Vec3 from, Vec3 to, float share) { return from + (to - from) * share; }

/// Returns `v` scaled to length 1. The zero vector stays zero.
inline Vec3 normalized(Vec3 v) {
  const float size = length(v);
  return v / (size > 0 ? size : 1);
}

/// Moves `from` by `step` towards `to`, and stops exactly at `to`.
inline Vec3 move_towards(Vec3 from, Vec3 to, float step) {
  const float gap = distance(from, to);
  return gap > step ? lerp(from, to, step / gap) : to;
}

/// A rotation, as a quaternion of length 1. The default rotates nothing.
struct Quat {
  float x = 0;
  float y = 0;
  float z = 0;
  float w = 1;

  friend constexpr bool operator==(Quat, Quat) = default;
};
ORRERY_STRUCT(Quat, x, y, z, w);

/// The rotation about `axis`, which has length 1, by the right-hand rule.
inline Quat axis_angle(Vec3 axis, float radians) {
  const Vec3 v = axis * sin(radians / 2);
  return {v.x, v.y, v.z, cos(radians / 2)};
}

/// Returns the rotation that applies `first`, and then `second`.
constexpr Quat operator*(Quat second, Quat first) {
  const Vec3 a{second.x, second.y, second.z};
  const Vec3 b{first.x, first.y, first.z};
  const Vec3 v = b * second.w + a * first.w + cross(a, b);
  return {v.x, v.y, v.z, second.w * first.w - dot(a, b)};
}

constexpr Quat inverse(Quat q) { return {-q.x, -q.y, -q.z, q.w}; }
constexpr float dot(Quat a, Quat b) { return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w; }

/// Returns `q` scaled to length 1, which corrects the drift of repeated products. A zero quaternion
/// becomes the identity.
inline Quat normalized(Quat q) {
  const float size = std::sqrt(dot(q, q));
  return size > 0 ? Quat{q.x / size, q.y / size, q.z / size, q.w / size} : Quat{};
}

constexpr Vec3 rotated(Vec3 v, Quat rotation) {
  const Vec3 axis{rotation.x, rotation.y, rotation.z};
  const Vec3 twist = 2 * cross(axis, v);
  return v + twist * rotation.w + cross(axis, twist);
}

/// Turns from one rotation to another at an even rate, the short way round.
inline Quat slerp(Quat from, Quat to, float share) {
  const Quat turn = inverse(from) * to;
  const Vec3 axis{turn.x, turn.y, turn.z};
  const float angle = 2 * atan2(length(axis), std::abs(turn.w));
  return from * axis_angle(normalized(axis), std::copysign(angle, turn.w) * share);
}

}  // namespace orrery
