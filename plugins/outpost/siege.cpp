// Each night brings more monsters than the last, until the beacon falls and the count starts again.

#include <algorithm>

#include "outpost.hpp"

namespace outpost {

struct SecondPassed {};
ORRERY_EVENT(SecondPassed);

namespace {

constexpr std::size_t most_monsters = 150;

void send_wave(World& world, int night, Random& random) {
  const Vec2 camp = center_of(beacon_cell) + rotated(Vec2{17, 0}, random.uniform(0, 2 * pi));
  for (int i = 0; i < 3 + 2 * night; ++i) {
    if (world.query().with<Monster>().count() >= most_monsters) return;
    const Cell cell = cell_at(camp + Vec2{random.uniform(-3, 3), random.uniform(-3, 3)});
    // The first night has only crawlers, and each of the next two adds a species.
    const auto species = static_cast<Species>(std::min(i % 4 % 3, night - 1));
    if (tile_at(world, cell) == Tile::grass) spawn_monster(world, species, cell, random);
  }
}

void break_dawn(World& world, Siege& siege) {
  if (siege.beacon > 0) {
    world.emit(Announced{"The beacon has outlasted night " + std::to_string(siege.day)});
    siege.record = std::max(siege.record, siege.day);
    ++siege.day;
  } else {
    world.emit(Announced{"The beacon has fallen. Light it again!"});
    siege.day = 1;
  }
  siege.beacon = Siege::full_beacon;
  world.despawn_many(world.query().with<Monster>().entities());
  world.emit(Regrow{});
  // Bots never sleep, so nobody could catch up with one that kept its points.
  world.query().with<Bot>().each([](Score& score) { score.points /= 2; });
}

}  // namespace

void add_siege(App& app, int day_seconds, int night_seconds) {
  app.system("start_clock", Phase::startup).run([=](World& world) {
    world.resource<Siege>().seconds_left = day_seconds;
    world.every(1s, SecondPassed{});
  });

  app.on<SecondPassed>([=](Transaction& tx, const SecondPassed&, Siege& siege, Random random) {
    --siege.seconds_left;
    if (siege.seconds_left <= 0 || siege.beacon <= 0) {
      siege.night = !siege.night;
      siege.seconds_left = siege.night ? night_seconds : day_seconds;
      if (siege.night) {
        tx.emit(Announced{"Night falls. Defend the beacon!"});
      } else {
        break_dawn(tx, siege);
      }
    }
    if (siege.night && siege.seconds_left % 5 == 0) send_wave(tx, siege.day, random);
  });
}

}  // namespace outpost
