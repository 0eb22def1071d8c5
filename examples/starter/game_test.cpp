// Plays the game with no daemon. `send` runs one tick, and returns the input's verdict.

#include "game.hpp"

#undef NDEBUG
#include <cassert>

#include <orrery/players.hpp>
#include <orrery/testing.hpp>

namespace {

using namespace game;
using namespace orrery;

void play(TestGame& test) {
  World& world = test.world();
  const Entity player = test.send(Connect{"ada"}).reply().entity;

  test.send(Steer{{1, 0}}, player);
  test.advance(std::chrono::seconds(1));
  assert(world.get<Position>(player).at.x > 0);

  world.despawn_many(world.query().with<Coin>().entities());
  assert(test.send(Grab{}, player) == "cancelled: no coin is in reach");

  world.spawn(world.get<Position>(player), Coin{});
  assert(test.send(Grab{}, player) == "accepted");
  assert(world.get<Score>(player).coins > 0);
}

}  // namespace

// This also repeats each tick at other worker counts, and throws if any result differs.
int main() { check_determinism(PLUGIN_FILE, play); }
