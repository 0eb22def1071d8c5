// A tick whose checksum is known. Each compiler and optimisation level that builds it must agree.
#pragma once

#include <orrery/host/checksum.hpp>

#include "sim.hpp"

namespace orrery::test {

/// Journals hold checksums, so this changes only with the stored format.
inline constexpr std::uint64_t reference_checksum = 0x281568E16540C2F4;

/// The loops have fields of every width, which they change always, sometimes or never.
inline std::uint64_t checksum_of_reference_game(bool tracked) {
  Sim sim(1, {});
  sim.world.spawn_many(5003, [](std::size_t k) { return Health{static_cast<int>(k)}; });
  for (const Entity entity : sim.world.query()) sim.world.set(entity, Gear{}, Position{{1, -1}});
  if (tracked) sim.app.system("reader").changed<Gear>().each([] {});
  sim.app.system("wear").each([](Entity entity, Health& health, Gear& gear, Position& position) {
    gear.worn = health.current % 7 != 0;
    gear.weight *= -health.current;
    gear.side = health.current % 3 == 0 ? Side::red : gear.side;
    gear.slots[1] = static_cast<std::int16_t>(-health.current);
    gear.owner = entity;
    position.at.x += 0.25F * static_cast<float>(health.current);
    health.max = 100;
  });
  sim.app.system("heal", Phase::post_update).run([](Select<Health, Position> all) {
    all.each([](Health& health, Position& position) {
      if (health.current % 5 == 0) position.at.y = static_cast<float>(++health.max);
    });
  });
  return host::checksum_of_changes(sim.app, [&] { sim.tick(); }).total;
}

}  // namespace orrery::test
