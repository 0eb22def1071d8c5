// The rules. While `orreryctl dev` runs, each save reloads them into the running world.

#include "game.hpp"

#include <algorithm>

#include <orrery/players.hpp>

namespace game {
namespace {

using namespace orrery;

constexpr float speed = 6;
constexpr float reach = 1.5F;

Position anywhere(Random& random) {
  return {{random.uniform(-half_size, half_size), random.uniform(-half_size, half_size)}};
}

// A handler is a transaction: if it refuses or throws, all that it changed is undone.

Admit connect(Transaction& tx, const Connect& /*input*/) {
  return {tx.spawn(Position{}, Velocity{}, Score{})};
}

void disconnect(Transaction& tx, const Disconnect& /*input*/) { tx.despawn(tx.sender()); }

void steer(Transaction& tx, const Steer& input) {
  tx.set(tx.sender(), Velocity{normalized(input.direction) * speed});
}

void grab(Transaction& tx, const Grab& /*input*/, Nearby<&Position::at, With<Coin>> coins,
          Random random) {
  const auto coin = coins.nearest(tx.get<Position>(tx.sender()).at, reach);
  if (!coin) tx.refuse("no coin is in reach");
  tx.set(coin->entity, anywhere(random));
  tx.modify<Score>(tx.sender(), [](Score& score) { score.coins += 1; });
}

// A system runs in every tick, for each entity that has the components that it names.

void walk(const Tick& tick, Position& position, const Velocity& velocity) {
  const Vec2 to = position.at + velocity.linear * tick.dt;
  position.at = {std::clamp(to.x, -half_size, half_size), std::clamp(to.y, -half_size, half_size)};
}

void build(App& app) {
  // Players can send and see only what is named here.
  Players players(app);
  players.accept<Steer, Grab>();
  players.show<Position>().precision(1.0 / 64);
  players.show<Score>();
  players.show<Coin>();

  app.on<Connect>(connect);
  app.on<Disconnect>(disconnect);
  app.on<Steer>(steer);
  app.on<Grab>(grab);
  app.system("walk").each<walk>();

  // This runs once, for a new world. To get one, stop the game and remove the folder `data`.
  app.system("scatter", Phase::startup).run([](World& world, Random random) {
    for (int i = 0; i < 10; ++i) world.spawn(anywhere(random), Coin{});
  });
}

}  // namespace
}  // namespace game

ORRERY_PLUGIN("starter", game::build);
