// All that the game remembers. Lengths are in metres.
#pragma once

#include <cstdint>
#include <string>

#include <orrery/math.hpp>
#include <orrery/reflect.hpp>

namespace skirmish {

using orrery::Vec2;

enum class Team : std::uint8_t { red, blue };

// Units. These are table components, which are the fastest to loop over.

/// A unit's team is a tag, so that a system or a client picks one army without looking at the
/// other.
struct Red {};
ORRERY_COMPONENT(Red);

struct Blue {};
ORRERY_COMPONENT(Blue);

struct Position {
  Vec2 at;
};
ORRERY_COMPONENT(Position, at);

struct Destination {
  Vec2 at;
};
ORRERY_COMPONENT(Destination, at);

struct HitPoints {
  float left = 100;
};
ORRERY_COMPONENT(HitPoints, left);

struct Weapon {
  float range = 12;
  float damage = 10;
  float reload_seconds = 1;
  float stun_chance = 0.05F;
  float wait_seconds = 0;
};
ORRERY_COMPONENT(Weapon, range, damage, reload_seconds, stun_chance, wait_seconds);

/// Stops one hit, and then has to recharge.
struct Shield {
  float recharge_seconds = 3;
  float wait_seconds = 0;
};
ORRERY_COMPONENT(Shield, recharge_seconds, wait_seconds);

/// It ignores the enemy until it is where its commander sent it.
struct UnderOrders {};
ORRERY_COMPONENT(UnderOrders);

/// What every unit has, besides its team.
struct Soldier {
  Position position;
  Destination destination;
  HitPoints hit_points;
  Weapon weapon;
};
ORRERY_BUNDLE(Soldier, position, destination, hit_points, weapon);

/// It neither moves nor shoots. This comes and goes often, so it is sparse: adding it moves
/// nothing.
struct Stunned {
  float seconds_left = 0;
};
ORRERY_SPARSE_COMPONENT(Stunned, seconds_left);

// Squads and players are entities too. They hold strings, which takes a sparse component.

struct Squad {
  std::string name;
  Team team = Team::red;
  /// How many units it began with.
  std::uint32_t size = 0;
};
ORRERY_SPARSE_COMPONENT(Squad, name, team, size);

struct Commander {
  static constexpr std::uint32_t most_supplies = 100;

  std::string name;
  Team team = Team::red;
  /// A recruit costs one, and one arrives each second.
  std::uint32_t supplies = most_supplies;
};
ORRERY_SPARSE_COMPONENT(Commander, name, team, supplies);

// Relations clean up after the dead, which a field of type Entity would not.

/// From a unit to its enemy. It goes when the enemy dies, and the unit then looks for another.
struct Targets {};
ORRERY_RELATION(Targets);

/// From a unit to its squad, which takes its units with it when it is despawned.
struct MemberOf {};
ORRERY_CASCADING_RELATION(MemberOf);

/// From a squad to its commander, likewise.
struct LedBy {};
ORRERY_CASCADING_RELATION(LedBy);

// Resources.

struct Battlefield {
  /// The field is a square that reaches this far from the origin along each axis.
  float reach = 0;
  /// The numbers that reinforcements bring each army back up to.
  std::uint32_t red_strength = 0;
  std::uint32_t blue_strength = 0;
  std::uint64_t squads_sent = 0;

  [[nodiscard]] bool contains(Vec2 point) const {
    return std::abs(point.x) <= reach && std::abs(point.y) <= reach;
  }
};
ORRERY_RESOURCE(Battlefield, reach, red_strength, blue_strength, squads_sent);

/// Each army's units, counted in every tick before reinforcements land.
struct Census {
  std::uint32_t red = 0;
  std::uint32_t blue = 0;
};
ORRERY_RESOURCE(Census, red, blue);

/// How many enemies each army has killed.
struct Score {
  std::uint64_t red = 0;
  std::uint64_t blue = 0;
};
ORRERY_RESOURCE(Score, red, blue);

}  // namespace skirmish
