// What the world stores, and what players send. Keep all state in these types, and none in globals.
#pragma once

#include <orrery/orrery.hpp>

namespace game {

using orrery::Vec2;

/// The field reaches this far from its centre.
constexpr float half_size = 10;

struct Position {
  Vec2 at;
};
ORRERY_COMPONENT(Position, at);

struct Velocity {
  Vec2 linear;
};
ORRERY_COMPONENT(Velocity, linear);

struct Score {
  int coins = 0;
};
ORRERY_COMPONENT(Score, coins);

struct Coin {};
ORRERY_COMPONENT(Coin);

/// Sets the direction that the player walks in.
struct Steer {
  Vec2 direction;
};
ORRERY_INPUT(Steer, direction);

/// Picks up the nearest coin.
struct Grab {};
ORRERY_INPUT(Grab);

}  // namespace game
