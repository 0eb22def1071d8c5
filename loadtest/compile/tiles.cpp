// A component with an array of TILES numbers, whose length should not matter to the compiler.

#include <array>
#include <cstdint>

#include <orrery/orrery.hpp>

namespace tiles {

using namespace orrery;

struct Region {
  std::array<std::uint16_t, TILES> tiles{};
};
ORRERY_COMPONENT(Region, tiles);

void build(App& app) {
  app.system("found", Phase::startup).run([](World& world) { world.spawn(Region{}); });
  app.system("erode").each(
      [](const Tick& tick, Region& region) { ++region.tiles[tick.number % TILES]; });
  app.system("flood", Phase::post_update)
      .with<Region>()
      .each([](Entity entity, Lookup<const Region> regions, Commands commands) {
        if (regions.get(entity).tiles[0] > 100) commands.set(entity, Region{});
      });
}

}  // namespace tiles

ORRERY_PLUGIN("tiles", tiles::build);
