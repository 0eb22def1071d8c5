// One Step is one fixed stride, so the page can predict it: page/src/movement.ts has the same rule.
// Every length is a multiple of 1/64, which floats, JavaScript and the wire all hold exactly.

#include <algorithm>

#include "outpost.hpp"

namespace outpost {
namespace {

constexpr float straight_stride = 10.0F / 64;
constexpr float diagonal_stride = 7.0F / 64;
constexpr float half_width = 20.0F / 64;

Vec2 stepped(const World& world, Vec2 at, Step step) {
  const bool diagonal = step.x != 0 && step.y != 0;
  const float stride = diagonal ? diagonal_stride : straight_stride;
  // Whoever finds a solid tile under their feet may walk out of it.
  const auto blocked = [&](Vec2 point) {
    return cell_at(point) != cell_at(at) && rules_of(tile_at(world, cell_at(point))).solid;
  };
  for (const Vec2 ahead : {Vec2{static_cast<float>(step.x), 0}, {0, static_cast<float>(step.y)}}) {
    const Vec2 aside{ahead.y, ahead.x};
    const Vec2 front = at + ahead * (stride + half_width);
    const bool one = blocked(front + aside * half_width);
    const bool other = blocked(front - aside * half_width);
    if (!one && !other) {
      at += ahead * stride;
    } else if (one != other && !diagonal) {
      at += aside * (one ? -stride : stride);  // Slides round a corner.
    }
  }
  return at;
}

void take_step(Transaction& tx, const Step& step) {
  if (std::abs(step.x) > 1 || std::abs(step.y) > 1) tx.refuse("a step is -1, 0 or 1 each way");
  const Entity walker = actor(tx);
  spend(tx, &Allowance::steps);
  tx.modify<Destination>(walker, [&](Destination& to) { to.at = stepped(tx, to.at, step); });
}

/// Steps arrive in bunches. Following them at a steady speed evens that out for those who watch.
void glide(const Tick& tick, const Destination& destination, Position& position) {
  const float hurry = distance(position.at, destination.at) > 2 ? 2 : 1;
  position.at = move_towards(position.at, destination.at, destination.speed * hurry * tick.dt);
}

void refill(const Tick& tick, Allowance& left) {
  constexpr Allowance full;
  // The spare 5% lets a player recover from a stall, and allows for a clock that runs fast.
  left.steps = std::min(full.steps, left.steps + 1.05F * steps_per_second * tick.dt);
  left.swings = std::min(full.swings, left.swings + 3 * tick.dt);
  left.messages = std::min(full.messages, left.messages + 0.5F * tick.dt);
}

}  // namespace

void send_home(World& world, Entity character) {
  const auto seat = static_cast<float>(character.id() % 4);
  const Vec2 home = center_of(beacon_cell) + Vec2{seat - 1.5F, 1.5F};
  world.set(character, Position{home}, Destination{home, straight_stride * steps_per_second});
}

void spend(Transaction& tx, float Allowance::* kind) {
  tx.modify<Allowance>(tx.sender(), [&](Allowance& left) {
    if (left.*kind < 1) tx.refuse("too fast");
    left.*kind -= 1;
  });
}

void add_movement(App& app) {
  app.on<Step>(take_step);
  app.system("glide").without<Offline>().each<glide>();
  app.system("refill").without<Offline>().each<refill>();
}

}  // namespace outpost
