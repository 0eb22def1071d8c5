// Declares the events between systems and the inputs from players. Each is read in the tick after
// it is emitted.
#pragma once

#include <cstdint>
#include <string>

#include <orrery/entity.hpp>

#include "state.hpp"

namespace skirmish {

using orrery::Entity;

/// A shot has landed. A shield may still cancel it.
struct Damage {
  Entity attacker;
  Entity victim;
  float amount = 0;
  float stun_seconds = 0;
};
ORRERY_EVENT(Damage, attacker, victim, amount, stun_seconds);

struct Death {
  Entity killer;
  Entity victim;
  Team victim_team = Team::red;
};
ORRERY_EVENT(Death, killer, victim, victim_team);

struct Joined {
  Entity commander;
};
ORRERY_STRUCT(Joined, commander);

/// A player enters the game.
struct Join {
  using Reply = Joined;

  std::string name;
  Team team = Team::red;
};
ORRERY_INPUT(Join, name, team);

struct Recruited {
  Entity squad;
};
ORRERY_STRUCT(Recruited, squad);

/// Spends supplies on a new squad.
struct Recruit {
  using Reply = Recruited;

  Entity commander;
  std::string name = "Recruits";
  std::uint32_t size = 10;
  Vec2 at;
};
ORRERY_INPUT(Recruit, commander, name, size, at);

struct MoveOrder {
  Entity commander;
  Entity squad;
  Vec2 to;
};
ORRERY_INPUT(MoveOrder, commander, squad, to);

/// Takes a squad and its units off the field.
struct Disband {
  Entity commander;
  Entity squad;
};
ORRERY_INPUT(Disband, commander, squad);

/// A player quits, and their squads are disbanded.
struct Leave {
  Entity commander;
};
ORRERY_INPUT(Leave, commander);

}  // namespace skirmish
