#undef NDEBUG
#include <cassert>
#include <orrery/testing.hpp>

#include "rockets.cpp"

void play(TestGame& game) {
  assert(game.send(Launch{10}) == "cancelled: aim between 45 and 135 degrees");
  assert(game.world().resource<Pad>().stock == 3);

  const Entity rocket = game.send(Launch{80}).reply().rocket;
  assert(game.world().has<Burning>(rocket));
  game.advance(std::chrono::seconds(3));
  assert(game.world().alive(rocket) && !game.world().has<Burning>(rocket));
  game.advance(std::chrono::seconds(15));
  assert(!game.world().alive(rocket));
}

int main() { check_determinism(build, play); }
