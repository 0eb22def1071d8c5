// Everything that the world stores. Distances are in tiles, and y grows southwards.
#pragma once

#include <cmath>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include <orrery/orrery.hpp>

namespace outpost {

using orrery::Entity;
using orrery::Vec2;

// The map

enum class Tile : std::uint8_t {
  grass,
  water,
  beacon,
  bush,
  tree,
  rock,
  ore,
  torch,
  door,
  wall,
  turret,
  gate
};

struct Cell {
  int x = 0;
  int y = 0;

  bool operator==(const Cell&) const = default;
};
ORRERY_STRUCT(Cell, x, y);

constexpr int chunk_size = 16;
constexpr int map_chunks = 5;
constexpr int map_size = chunk_size * map_chunks;
constexpr Cell beacon_cell{map_size / 2, map_size / 2};
constexpr Cell gate_cell{beacon_cell.x + 7, beacon_cell.y};

inline Cell cell_at(Vec2 point) {
  return {static_cast<int>(std::floor(point.x)), static_cast<int>(std::floor(point.y))};
}
inline Vec2 center_of(Cell cell) {
  return {static_cast<float>(cell.x) + 0.5F, static_cast<float>(cell.y) + 0.5F};
}

/// A square of the map, row by row. A changed vector costs players only the bytes that differ.
struct Chunk {
  int number = 0;
  std::vector<Tile> tiles;
  /// How near each tile is to breaking, in percent.
  std::vector<std::uint8_t> wear;
};
ORRERY_COMPONENT(Chunk, number, tiles, wear);

struct Turret {
  int cell_number = 0;
  Entity builder;
};
ORRERY_COMPONENT(Turret, cell_number, builder);

// Characters and monsters

struct Position {
  Vec2 at;
};
ORRERY_COMPONENT(Position, at);

/// Where the Position is heading. A character's steps move this.
struct Destination {
  Vec2 at;
  float speed = 0;
};
ORRERY_COMPONENT(Destination, at, speed);

/// The next cells on the way of a monster or a bot, with the nearest last.
struct Route {
  std::vector<Cell> cells;
};
ORRERY_COMPONENT(Route, cells);

struct Health {
  int current = 100;
  int max = 100;
};
ORRERY_COMPONENT(Health, current, max);

enum class Species : std::uint8_t { crawler, runner, brute };

struct Monster {
  Species species = Species::crawler;
};
ORRERY_COMPONENT(Monster, species);

// A character. All of its state is on its own entity.

struct Account {
  std::string id;
};
ORRERY_COMPONENT(Account, id);

struct Name {
  std::string text;
};
ORRERY_COMPONENT(Name, text);

struct Score {
  int points = 0;
};
ORRERY_COMPONENT(Score, points);

/// How many more of each a character may do now. They refill with time, up to these defaults, so
/// inputs that the network has bunched together pass, and a flood does not.
struct Allowance {
  float steps = 15;
  float swings = 2;
  float messages = 4;
};
ORRERY_COMPONENT(Allowance, steps, swings, messages);

struct Stack {
  std::string item;
  int count = 1;

  bool operator==(const Stack&) const = default;
};
ORRERY_STRUCT(Stack, item, count);

struct Bag {
  std::map<std::string, int> items;
};
ORRERY_COMPONENT(Bag, items);

struct Crafting {
  std::string item;
};
ORRERY_SPARSE_COMPONENT(Crafting, item);

/// A trade that this character has proposed.
struct Offer {
  Entity to;
  Stack gives;
  Stack wants;
};
ORRERY_SPARSE_COMPONENT(Offer, to, gives, wants);

struct Dead {};
ORRERY_COMPONENT(Dead);

struct Offline {};
ORRERY_COMPONENT(Offline);

struct Bot {
  /// The cell that it means to dig or build on.
  Cell job;
};
ORRERY_COMPONENT(Bot, job);

/// A note of a character that has left by the gate. It keeps the name free for its return.
struct Traveller {
  std::string account;
  std::string name;
  std::string world;
};
ORRERY_COMPONENT(Traveller, account, name, world);

// The whole world

/// The names of this world and of the one that its gate leads to. With no gate, `to` is empty.
struct Gate {
  std::string from;
  std::string to;

  bool operator==(const Gate&) const = default;
};
ORRERY_RESOURCE(Gate, from, to);

struct Siege {
  static constexpr int full_beacon = 500;

  /// Counts from the beacon's last fall.
  int day = 1;
  bool night = false;
  int seconds_left = 0;
  int beacon = full_beacon;
  /// The most nights that the beacon has lasted.
  int record = 0;
};
ORRERY_RESOURCE(Siege, day, night, seconds_left, beacon, record);

struct Leader {
  std::string name;
  int points = 0;
  bool bot = false;
};
ORRERY_STRUCT(Leader, name, points, bot);

struct Leaderboard {
  std::vector<Leader> leaders;
};
ORRERY_RESOURCE(Leaderboard, leaders);

/// A row of items.csv.
struct Item {
  std::string name;
  /// Its recipe. An item that needs nothing cannot be crafted.
  std::vector<Stack> needs;
  int seconds = 0;
  /// What having it adds to a blow at a monster or a tile, and what eating it heals.
  int damage = 0;
  int digging = 0;
  int healing = 0;
  std::string about;
};
ORRERY_STRUCT(Item, name, needs, seconds, damage, digging, healing, about);

/// The players' copy of the item table.
struct Catalog {
  std::vector<Item> items;
};
ORRERY_RESOURCE(Catalog, items);

}  // namespace outpost
