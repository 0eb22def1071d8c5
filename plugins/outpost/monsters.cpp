// A monster makes for the beacon, or for a character who is nearer. It takes the cheaper of going
// round an obstacle and breaking through it.

#include <algorithm>
#include <array>

#include "outpost.hpp"

namespace outpost {

/// Each monster has one timer for this, which its last action sets.
struct Prowl {};
ORRERY_EVENT(Prowl);

namespace {

struct Traits {
  int health;
  float speed;
  int damage;
  int force;
};
/// In the order of Species.
constexpr std::array<Traits, 3> species_traits{
    {{30, 2.2F, 9, 2}, {20, 4, 6, 1}, {120, 1.5F, 24, 6}}};

constexpr TimerDelay bite_time(0.9);

const Traits& traits_of(Species species) {
  return species_traits.at(static_cast<std::size_t>(species));
}

int monster_cost(Tile tile) {
  return tile == Tile::water || tile == Tile::gate ? 0 : 1 + rules_of(tile).strength;
}

/// Strikes what is in the cell, or walks into it. Returns how long that takes.
TimerDelay advance(World& world, Entity monster, Cell cell, Random& random) {
  const Traits& traits = traits_of(world.get<Monster>(monster).species);
  const Vec2 at = world.get<Position>(monster).at;
  const Tile tile = tile_at(world, cell);
  if (tile != Tile::grass && tile != Tile::bush) {
    world.emit(Struck{monster, at, center_of(cell)});
    if (tile == Tile::beacon) world.resource<Siege>().beacon -= traits.damage;
    hit_tile(world, cell, traits.force);
    return bite_time;
  }
  // Each picks its own spot in the cell, so that a pack does not look like one monster.
  const Vec2 to = center_of(cell) + Vec2{random.uniform(-0.2F, 0.2F), random.uniform(-0.2F, 0.2F)};
  world.set(monster, Destination{to, traits.speed});
  world.modify<Route>(monster, [](Route& route) { route.cells.pop_back(); });
  return TimerDelay(distance(at, to) / traits.speed);
}

TimerDelay act(World& world, Entity monster, const NearbyCharacters& characters, Random& random) {
  const Vec2 at = world.get<Position>(monster).at;
  const auto prey = characters.nearest(at, std::min(5.0F, distance(at, center_of(beacon_cell))));
  if (prey && distance(at, prey->position) < 1.2F) {
    world.emit(Struck{monster, at, prey->position});
    hurt_character(world, prey->entity, traits_of(world.get<Monster>(monster).species).damage);
    return bite_time;
  }
  if (prey || world.peek<Route>(monster)->cells.empty()) {
    const Cell goal = prey ? cell_at(prey->position) : beacon_cell;
    world.set(monster, find_route(world, cell_at(at), goal, monster_cost));
  }
  const Route route = world.get<Route>(monster);
  return route.cells.empty() ? TimerDelay(3) : advance(world, monster, route.cells.back(), random);
}

void prowl(Transaction& tx, const Prowl& /*event*/, NearbyCharacters characters, Random random) {
  tx.after(act(tx, tx.sender(), characters, random), Prowl{}, tx.sender());
}

}  // namespace

void spawn_monster(World& world, Species species, Cell cell, Random& random) {
  const int health = traits_of(species).health;
  const Entity monster = world.spawn(Monster{species}, Health{health, health}, Route{},
                                     Position{center_of(cell)}, Destination{center_of(cell)});
  // A wave then does not search for all of its routes in one tick.
  world.after(TimerDelay(random.uniform()), Prowl{}, monster);
}

void add_monsters(App& app) { app.on<Prowl>(prowl); }

}  // namespace outpost
