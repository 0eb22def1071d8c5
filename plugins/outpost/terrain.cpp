#include "outpost.hpp"

namespace outpost {
namespace {

/// Nothing grows this near the beacon.
constexpr float clearing = 7.5F;

float dice_at(std::uint64_t seed, Cell cell) { return Random(seed, number_of(cell)).uniform(); }

/// Value noise from 0 to 1, with hills that are `width` tiles apart.
float noise(std::uint64_t seed, Cell cell, float width) {
  const Vec2 point = center_of(cell) / width;
  const auto [x, y] = cell_at(point);
  const auto along_row = [&](int row) {
    const float left = dice_at(seed, {x, row});
    return left + (dice_at(seed, {x + 1, row}) - left) * (point.x - std::floor(point.x));
  };
  return along_row(y) + (along_row(y + 1) - along_row(y)) * (point.y - std::floor(point.y));
}

Tile natural_tile(std::uint64_t seed, Cell cell) {
  const float from_beacon = distance(center_of(cell), center_of(beacon_cell));
  if (cell == beacon_cell) return Tile::beacon;
  if (from_beacon < clearing) return Tile::grass;

  const float height = noise(seed + 1, cell, 6);
  const float dice = dice_at(seed, cell);
  if (height < 0.2F || from_beacon > 32 + 7 * height) return Tile::water;
  if (height > 0.62F) return dice < 0.14F ? Tile::ore : Tile::rock;
  if (dice < noise(seed + 2, cell, 5) - 0.35F) return Tile::tree;
  return dice > 0.97F ? Tile::bush : Tile::grass;
}

Cell cell_in_chunk(int number, int place) {
  return {number % map_chunks * chunk_size + place % chunk_size,
          number / map_chunks * chunk_size + place / chunk_size};
}

void generate(World& world, std::uint64_t seed) {
  for (int number = 0; number < map_chunks * map_chunks; ++number) {
    Chunk chunk{number, {}, {}};
    for (int place = 0; place < chunk_size * chunk_size; ++place) {
      chunk.tiles.push_back(natural_tile(seed, cell_in_chunk(number, place)));
      chunk.wear.push_back(0);
    }
    world.spawn(chunk);
  }
}

/// Mends every tile, and brings back some of what was dug, where nobody is near.
void regrow(World& world, std::uint64_t seed, const NearbyCharacters& characters, Random& random) {
  for (const Entity entity : world.query().with<Chunk>()) {
    Chunk chunk = world.get<Chunk>(entity);
    for (int place = 0; place < chunk_size * chunk_size; ++place) {
      const Cell cell = cell_in_chunk(chunk.number, place);
      chunk.wear[place] = 0;
      if (chunk.tiles[place] == Tile::grass && random.chance(0.4F) &&
          !characters.nearest(center_of(cell), 4)) {
        chunk.tiles[place] = natural_tile(seed, cell);
      }
    }
    world.set(entity, chunk);
  }
}

}  // namespace

void add_terrain(App& app, std::uint64_t seed) {
  app.unique_index<&Chunk::number>();
  app.system("generate", Phase::pre_startup).run([seed](World& world) { generate(world, seed); });
  app.on<Regrow>([seed](Transaction& tx, const Regrow&, NearbyCharacters characters,
                        Random random) { regrow(tx, seed, characters, random); });
}

}  // namespace outpost
