// The plain structs of every shape. The yardsticks use the same ones, and ignore the macros.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include <orrery/entity.hpp>
#include <orrery/math.hpp>

namespace orrery::bench::shapes {

struct Position {
  float x = 0, y = 0, z = 0;
};
ORRERY_COMPONENT(Position, x, y, z);

struct Transform {
  Vec3 position;
  Quat rotation;
  Vec3 scale{1, 1, 1};
};
ORRERY_COMPONENT(Transform, position, rotation, scale);

struct Motion {
  Vec3 linear, angular;
};
ORRERY_COMPONENT(Motion, linear, angular);

struct Bounds {
  Vec3 low, high;
};
ORRERY_COMPONENT(Bounds, low, high);

struct Stats {
  float strength = 1, agility = 1, wits = 1, armour = 1, speed = 1, luck = 1;
};
ORRERY_COMPONENT(Stats, strength, agility, wits, armour, speed, luck);

struct Health {
  std::int32_t current = 100, max = 100;
};
ORRERY_COMPONENT(Health, current, max);

struct Appearance {
  std::uint32_t mesh = 0, material = 0;
  float red = 1, green = 1, blue = 1, alpha = 1;
};
ORRERY_COMPONENT(Appearance, mesh, material, red, green, blue, alpha);

struct Brain {
  std::uint32_t goal = 0, ticks = 0;
  float alert = 0;
};
ORRERY_COMPONENT(Brain, goal, ticks, alert);

struct Counter {
  std::uint32_t value = 0;
};
ORRERY_COMPONENT(Counter, value);

struct Inventory {
  std::array<std::uint16_t, 64> counts{};
};
ORRERY_COMPONENT(Inventory, counts);

struct Matrix {
  std::array<std::array<float, 4>, 4> rows{};
};
ORRERY_COMPONENT(Matrix, rows);

enum class Status : std::uint8_t { spawning, alive, dead };

struct Fighter {
  Status status = Status::spawning;
  bool is_player = false;
  std::int16_t attack = 0;
  std::int32_t defence = 0;
};
ORRERY_COMPONENT(Fighter, status, is_player, attack, defence);

struct Mood {
  double patience = 0;
  std::uint32_t seed = 1;
  bool restless = false;
};
ORRERY_COMPONENT(Mood, patience, seed, restless);

struct Heading {
  float x = 1, y = 1;
};
ORRERY_COMPONENT(Heading, x, y);

struct Glyph {
  std::uint8_t code = 0;
};
ORRERY_COMPONENT(Glyph, code);

struct Route {
  std::vector<Vec3> points;
  std::uint32_t next = 0;
};
ORRERY_COMPONENT(Route, points, next);

struct Target {
  Entity entity;
};
ORRERY_COMPONENT(Target, entity);

struct Offset {
  float x = 0, y = 0, z = 0;
};
ORRERY_COMPONENT(Offset, x, y, z);

struct AttachedTo {};
ORRERY_RELATION(AttachedTo);

struct Stunned {};
ORRERY_COMPONENT(Stunned);

struct Resting {};
ORRERY_COMPONENT(Resting);

struct Walking {
  Vec3 destination;
};
ORRERY_COMPONENT(Walking, destination);

}  // namespace orrery::bench::shapes
