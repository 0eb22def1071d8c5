#include <array>

#include "outpost.hpp"

namespace outpost {
namespace {

/// In the order of Tile.
constexpr auto tile_rules = std::to_array<TileRules>({
    {.solid = false},
    {},  // Water.
    {},  // The beacon.
    {.solid = false, .strength = 1, .item = "berry"},
    {.strength = 3, .item = "wood"},
    {.strength = 4, .item = "stone"},
    {.strength = 6, .item = "iron"},
    {.solid = false, .strength = 1, .item = "torch", .built = true},
    {.solid = false, .strength = 10, .item = "door", .built = true},
    {.strength = 12, .item = "wall", .built = true},
    {.strength = 10, .item = "turret", .built = true},
    {.solid = false},  // The gate.
});

Entity chunk_of(const World& world, Cell cell) {
  return world.find<&Chunk::number>(cell.y / chunk_size * map_chunks + cell.x / chunk_size);
}

int place_in_chunk(Cell cell) { return cell.y % chunk_size * chunk_size + cell.x % chunk_size; }

}  // namespace

const TileRules& rules_of(Tile tile) { return tile_rules.at(static_cast<std::size_t>(tile)); }

int number_of(Cell cell) { return cell.y * map_size + cell.x; }

Tile tile_at(const World& world, Cell cell) {
  if (cell.x < 0 || cell.y < 0 || cell.x >= map_size || cell.y >= map_size) return Tile::water;
  return world.peek<Chunk>(chunk_of(world, cell))->tiles.at(place_in_chunk(cell));
}

void set_tile(World& world, Cell cell, Tile tile) {
  world.despawn(world.find<&Turret::cell_number>(number_of(cell)));
  world.modify<Chunk>(chunk_of(world, cell), [&](Chunk& chunk) {
    chunk.tiles.at(place_in_chunk(cell)) = tile;
    chunk.wear.at(place_in_chunk(cell)) = 0;
  });
}

bool hit_tile(World& world, Cell cell, int force) {
  const int strength = rules_of(tile_at(world, cell)).strength;
  if (strength == 0) return false;
  Chunk chunk = world.get<Chunk>(chunk_of(world, cell));
  std::uint8_t& wear = chunk.wear.at(place_in_chunk(cell));
  // Rounded up, so that three thirds break it.
  const int total = wear + (100 * force + strength - 1) / strength;
  if (total >= 100) {
    set_tile(world, cell, Tile::grass);
    return true;
  }
  wear = static_cast<std::uint8_t>(total);
  world.set(chunk_of(world, cell), chunk);
  return false;
}

}  // namespace outpost
