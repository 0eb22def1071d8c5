#include "outpost.hpp"

namespace outpost {
namespace {

/// Measures from the Destination, which is where the player's own page shows the character.
void check_reach(Transaction& tx, Cell cell) {
  const Vec2 at = tx.get<Destination>(actor(tx)).at;
  if (distance(at, center_of(cell)) > reach) tx.refuse("that is out of reach");
}

void dig(Transaction& tx, const Dig& input) {
  check_reach(tx, input.cell);
  const Entity digger = tx.sender();
  const TileRules& rules = rules_of(tile_at(tx, input.cell));
  if (rules.strength == 0) tx.refuse("there is nothing to dig there");
  spend(tx, &Allowance::swings);

  tx.emit(Struck{digger, tx.get<Position>(digger).at, center_of(input.cell)});
  const int force = (rules.built ? 3 : 1) * (1 + best_bonus(tx, digger, &Item::digging));
  if (!hit_tile(tx, input.cell, force)) return;
  give(tx, digger, {std::string(rules.item)});
  if (!rules.built) tx.modify<Score>(digger, [](Score& score) { ++score.points; });
}

Tile tile_built_from(Transaction& tx, const std::string& item) {
  for (const Tile tile : {Tile::torch, Tile::door, Tile::wall, Tile::turret}) {
    if (rules_of(tile).item == item) return tile;
  }
  tx.refuse("you cannot build with that");
}

void build_tile(Transaction& tx, const Build& input,
                Nearby<&Destination::at, Without<Offline>> bodies) {
  check_reach(tx, input.cell);
  const Tile tile = tile_built_from(tx, input.item);
  const Vec2 center = center_of(input.cell);
  if (tile_at(tx, input.cell) != Tile::grass) tx.refuse("build on open grass");
  if (distance(center, center_of(beacon_cell)) < 3) tx.refuse("that is too near the beacon");
  if (rules_of(tile).solid && bodies.nearest(center, 0.8F)) tx.refuse("somebody is in the way");

  take(tx, tx.sender(), {input.item});
  set_tile(tx, input.cell, tile);
  if (tile == Tile::turret) spawn_turret(tx, input.cell, tx.sender());
}

}  // namespace

void add_building(App& app) {
  app.on<Dig>(dig);
  app.on<Build>(build_tile);
}

}  // namespace outpost
