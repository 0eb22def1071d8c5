// The types that the tests share, since each new one costs compile time.
#pragma once

#include <array>
#include <cstdint>
#include <string>

#include <orrery/accessor.hpp>
#include <orrery/reflect.hpp>

namespace orrery::test {

struct Point {
  float x = 0, y = 0;
};
ORRERY_STRUCT(Point, x, y);

struct Position {
  Point at;
};
ORRERY_COMPONENT(Position, at);

struct Velocity {
  Point linear;
};
ORRERY_COMPONENT(Velocity, linear);

struct Health {
  int current = 100, max = 100;
};
ORRERY_COMPONENT(Health, current, max);

struct Frozen {};
ORRERY_COMPONENT(Frozen);

enum class Side : std::uint8_t { red, blue };

/// A component with fields of every width, in an order that needs padding.
struct Gear {
  bool worn = true;
  double weight = 2.5;
  Side side = Side::blue;
  std::array<std::int16_t, 2> slots{7, 8};
  Entity owner;
  Point grips[2];
};
ORRERY_COMPONENT(Gear, worn, weight, side, slots, owner, grips);

struct Stun {
  int ticks = 0;
};
ORRERY_SPARSE_COMPONENT(Stun, ticks);

struct Name {
  std::string text;
  Bytes icon;
};
ORRERY_SPARSE_COMPONENT(Name, text, icon);

struct Likes {
  int how_much = 1;
};
ORRERY_RELATION(Likes, how_much);

struct ChildOf {};
ORRERY_CASCADING_RELATION(ChildOf);

struct Score {
  int points = 10;
  Entity leader;
};
ORRERY_RESOURCE(Score, points, leader);

struct Totals {
  std::uint64_t count = 0, other_count = 0;
  float sum = 0;
  int least = 0, most = 0;
};
ORRERY_RESOURCE(Totals, count, other_count, sum, least, most);

struct Hit {
  int damage = 0;
  Entity victim;
};
ORRERY_EVENT(Hit, damage, victim);

struct Joined {
  Entity commander;
  std::string greeting;
};
ORRERY_STRUCT(Joined, commander, greeting);

struct Join {
  using Reply = Joined;
  std::string name;
};
ORRERY_INPUT(Join, name);

struct Body {
  Position position;
  Velocity velocity;
};
ORRERY_BUNDLE(Body, position, velocity);

struct Character {
  Body body;
  Health health{80, 80};
  Name name{"nameless"};
};
ORRERY_BUNDLE(Character, body, health, name);

/// Returns a text that is too long for the small-string optimisation.
inline std::string long_text(int number) { return std::to_string(number) + std::string(100, '.'); }

}  // namespace orrery::test
