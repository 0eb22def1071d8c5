// Outpost is a small persistent game: players dig and build by day, and defend a beacon by night.
// Read state.hpp and messages.hpp first, then outpost.cpp, then the file of any feature.
#pragma once

#include <chrono>
#include <string_view>

#include <orrery/players.hpp>

#include "messages.hpp"
#include "state.hpp"

namespace outpost {

using namespace orrery;
using namespace std::chrono_literals;

using NearbyCharacters = Nearby<&Position::at, With<Name>, Without<Dead>, Without<Offline>>;
using NearbyMonsters = Nearby<&Position::at, With<Monster>>;

// map.cpp: the tiles.
struct TileRules {
  bool solid = true;
  /// The force that breaks it, or 0 if none does.
  int strength = 0;
  /// What digging it gives. If it is `built`, that item also builds it.
  std::string_view item{};
  bool built = false;
};
const TileRules& rules_of(Tile tile);
/// Numbers the map's cells from 0.
int number_of(Cell cell);
/// All around the map is water.
Tile tile_at(const World& world, Cell cell);
void set_tile(World& world, Cell cell, Tile tile);
/// Returns whether the blow broke the tile.
bool hit_tile(World& world, Cell cell, int force);

// terrain.cpp: the island is generated, and grows back.
void add_terrain(App& app, std::uint64_t seed);
struct Regrow {};
ORRERY_EVENT(Regrow);

// characters.cpp: accounts, names, chat and the leaderboard.
void add_characters(App& app);
Entity spawn_character(World& world, const std::string& name);
/// Returns the sender, or refuses if that is no living character.
Entity actor(Transaction& tx);

// movement.cpp: steps, collision and the allowance.
void add_movement(App& app);
constexpr float steps_per_second = 30;
/// Puts a character beside the beacon.
void send_home(World& world, Entity character);
/// Takes one from the sender's allowance, or refuses.
void spend(Transaction& tx, float Allowance::* kind);

// items.cpp: the item table. bag.cpp: carrying, crafting and eating. trade.cpp: offers.
struct ItemTable {
  std::vector<Item> items;

  /// Returns null if there is no such item.
  [[nodiscard]] const Item* find(std::string_view name) const;
};
void add_items(App& app);
void add_bag(App& app);
void add_trade(App& app);
int count_of(const World& world, Entity character, const std::string& item);
void give(World& world, Entity character, const Stack& stack);
/// Refuses if the character has too few.
void take(Transaction& tx, Entity character, const Stack& stack);
/// Returns the highest value of a column among the items in a character's bag.
int best_bonus(const World& world, Entity character, int Item::* column);

// building.cpp: digging and building.
void add_building(App& app);
constexpr float reach = 3;

// combat.cpp: swords, turrets, death and respawning.
void add_combat(App& app);
constexpr float sword_reach = 2;
void spawn_turret(World& world, Cell cell, Entity builder);
void hurt_character(World& world, Entity character, int damage);

// gate.cpp: travel and chat between two worlds.
void add_gate(App& app, const std::string& to);
/// Takes an account that has no character here. Returns the world that has or will make one, or an
/// empty string for this world.
std::string world_of(const World& world, const std::string& account);
/// Emit this to have a line of chat heard in the other world too.
struct Shout {
  std::string name;
  std::string text;
};
ORRERY_EVENT(Shout, name, text);

// routes.cpp: path-finding.
/// What it costs to enter a tile, where grass costs 1, or 0 if there is no way through.
using TileCost = int (*)(Tile tile);
/// Returns the first few cells of the cheapest way, or none if there is no way.
Route find_route(const World& world, Cell from, Cell to, TileCost cost_of);

// monsters.cpp, siege.cpp and bots.cpp: what the world does by itself.
void add_monsters(App& app);
void spawn_monster(World& world, Species species, Cell cell, Random& random);
void add_siege(App& app, int day_seconds, int night_seconds);
void add_bots(App& app, int count);

}  // namespace outpost
