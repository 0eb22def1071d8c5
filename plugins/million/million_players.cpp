// Lets players into the million world, and is the workload of `orrery-load players`. Load it after
// `million`. Each player steers one of that world's entities, and sees the nearest ones.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include <orrery/orrery.hpp>
#include <orrery/players.hpp>

#include "types.hpp"

namespace million {

/// Marks an entity that a player may take, so that a connection need not list the whole world.
struct Vacant {};
ORRERY_COMPONENT(Vacant);

/// Marks an entity that a player controls, and counts that player's inputs.
struct Pilot {
  std::uint64_t moves = 0;
};
ORRERY_COMPONENT(Pilot, moves);

/// Sets the sender's horizontal velocity.
struct Move {
  float x = 0;
  float z = 0;
};
ORRERY_INPUT(Move, x, z);

namespace {

using orrery::Entity;
using orrery::Transaction;

/// This is longer than the world's diagonal, so only the number of entities limits a view.
constexpr double view_radius = 8192;
constexpr float fastest_move = 8;

void mark_seats(orrery::World& world, std::size_t seats) {
  std::vector<Entity> bodies = world.query().with<Velocity>().entities();
  bodies.resize(std::min(seats, bodies.size()));
  for (const Entity body : bodies) world.set(body, Vacant{});
}

/// The entity takes another player's speed and mass as well, so that they fall together.
void join_crowd(Transaction& tx, Entity entity) {
  const std::vector<Entity> crowd = tx.query().with<Pilot>().entities();
  if (crowd.empty()) return;
  tx.set(entity, tx.get<Transform>(crowd[0]), tx.get<Velocity>(crowd[0]), tx.get<Mass>(crowd[0]));
}

orrery::Admit take_seat(Transaction& tx, bool crowd) {
  const std::vector<Entity> vacant = tx.query().with<Vacant>().entities();
  if (vacant.empty()) tx.refuse("every seat is taken");
  const Entity entity = vacant.back();
  if (crowd) join_crowd(tx, entity);
  tx.remove<Vacant>(entity);
  tx.set(entity, Pilot{});
  return {entity};
}

void leave_seat(Transaction& tx, const orrery::Disconnect& /*disconnect*/) {
  if (!tx.alive(tx.sender())) return;
  tx.remove<Pilot>(tx.sender());
  tx.set(tx.sender(), Vacant{});
}

void steer_pilot(Transaction& tx, const Move& move) {
  if (std::abs(move.x) > fastest_move || std::abs(move.z) > fastest_move) {
    tx.refuse("x and z must be within the range [-8, 8]");
  }
  if (!tx.has<Pilot>(tx.sender())) tx.refuse("the player's entity is dead");
  tx.modify<Velocity>(tx.sender(), [&](Velocity& velocity) {
    velocity.linear.x = move.x;
    velocity.linear.z = move.z;
  });
  tx.modify<Pilot>(tx.sender(), [](Pilot& pilot) { ++pilot.moves; });
}

void build(orrery::App& app) {
  const auto seats = app.setting<std::uint32_t>("seats", 1000);
  const auto nearest = app.setting<std::uint32_t>("nearest", 200, 1, 10'000);
  const bool crowd = app.setting("crowd", false);
  app.define<Vacant, Pilot>();

  orrery::Players players(app);
  players.accept<Move>();
  players.range<&Transform::position>(view_radius, nearest);
  players.show<Transform>().only<&Transform::position>().precision(1.0 / 64);

  app.system("mark_seats", orrery::Phase::startup)
      .after("populate")
      .run([seats](orrery::World& world) { mark_seats(world, seats); });
  app.on<orrery::Connect>(
      [crowd](Transaction& tx, const orrery::Connect&) { return take_seat(tx, crowd); });
  app.on<orrery::Disconnect>(leave_seat);
  app.on<Move>(steer_pilot);
}

}  // namespace
}  // namespace million

ORRERY_PLUGIN("million_players", million::build, "1");
