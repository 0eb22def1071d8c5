// Skirmish is an endless battle between two armies, which players can join. Read state.hpp and
// messages.hpp first, then the three files that are named below.
#pragma once

#include <cstdint>

#include <orrery/orrery.hpp>

#include "messages.hpp"
#include "state.hpp"

namespace skirmish {

/// combat.cpp: units find the enemy, close in, shoot and die.
void add_combat(orrery::App& app);

/// armies.cpp: squads arrive, break and are replaced.
void add_armies(orrery::App& app, std::uint32_t units);
/// Spawns a squad and its units around a point, and returns the squad.
Entity muster(const Squad& squad, Vec2 center, orrery::Commands commands, orrery::Random& random);
/// Returns a unit's offset from the centre of its squad.
Vec2 place_in_formation(std::uint32_t unit);

/// players.cpp: inputs are checked, then carried out or refused.
void add_players(orrery::App& app);

}  // namespace skirmish
