// Declares all of the game's state. Lengths are in metres.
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

/// Marks a unit that ignores the enemy until it reaches the place that its commander chose.
struct UnderOrders {};
ORRERY_COMPONENT(UnderOrders);

/// Bundles the components that every unit has, apart from its team's tag.
struct Soldier {
  Position position;
  Destination destination;
  HitPoints hit_points;
  Weapon weapon;
};
ORRERY_BUNDLE(Soldier, position, destination, hit_points, weapon);

/// Marks a unit that neither moves nor shoots. The component is added and removed often, so it is
/// sparse, which avoids moving the unit between archetypes.
struct Stunned {
  float seconds_left = 0;
};
ORRERY_SPARSE_COMPONENT(Stunned, seconds_left);

// Squads and players are entities too. Their components hold strings, so they must be sparse.

struct Squad {
  std::string name;
  Team team = Team::red;
  /// The number of units that the squad began with.
  std::uint32_t size = 0;
};
ORRERY_SPARSE_COMPONENT(Squad, name, team, size);

struct Commander {
  static constexpr std::uint32_t most_supplies = 100;

  std::string name;
  Team team = Team::red;
  /// Each recruit costs one supply, and the commander gains one each second.
  std::uint32_t supplies = most_supplies;
};
ORRERY_SPARSE_COMPONENT(Commander, name, team, supplies);

// A relation is removed when its target is despawned, whereas a field of type Entity would go
// stale.

/// Links a unit to its enemy. When the enemy dies the link is removed, and the unit picks another.
struct Targets {};
ORRERY_RELATION(Targets);

/// Links a unit to its squad. Despawning the squad despawns its units.
struct MemberOf {};
ORRERY_CASCADING_RELATION(MemberOf);

/// Links a squad to its commander. Despawning the commander despawns the squads.
struct LedBy {};
ORRERY_CASCADING_RELATION(LedBy);

// Resources.

struct Battlefield {
  /// The field is a square that reaches this far from the origin along each axis.
  float reach = 0;
  /// Reinforcements bring each army back up to these numbers of units.
  std::uint32_t red_strength = 0;
  std::uint32_t blue_strength = 0;
  std::uint64_t squads_sent = 0;

  [[nodiscard]] bool contains(Vec2 point) const {
    return std::abs(point.x) <= reach && std::abs(point.y) <= reach;
  }
};
ORRERY_RESOURCE(Battlefield, reach, red_strength, blue_strength, squads_sent);

/// Counts each army's units in every tick, before reinforcements are spawned.
struct Census {
  std::uint32_t red = 0;
  std::uint32_t blue = 0;
};
ORRERY_RESOURCE(Census, red, blue);

/// Counts the enemies that each army has killed.
struct Score {
  std::uint64_t red = 0;
  std::uint64_t blue = 0;
};
ORRERY_RESOURCE(Score, red, blue);

}  // namespace skirmish
