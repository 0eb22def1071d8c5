// Gives one entity among many a value from outside the world, which a replay cannot repeat.

#include <chrono>
#include <cstdlib>

#include <orrery/orrery.hpp>

namespace fickle {

using namespace orrery;

struct Luck {
  std::int64_t value = 0;
};
ORRERY_COMPONENT(Luck, value);

struct Blessed {};
ORRERY_COMPONENT(Blessed);

std::int64_t draw(const std::string& source) {
  static std::int64_t draws = 0;
  if (source == "static") return ++draws;
  if (source == "rand") return std::rand();  // NOLINT(concurrency-mt-unsafe)
  return std::chrono::steady_clock::now().time_since_epoch().count();
}

void build(App& app) {
  const auto entities = app.setting<std::uint32_t>("entities", 1000);
  const auto source = app.setting<std::string>("source", "clock");
  app.system("populate", Phase::startup).run([entities](World& world) {
    std::vector<Entity> spawned(entities);
    world.spawn_into(spawned, Luck{});
  });
  app.system("wait", Phase::pre_update).run([] {});
  // It draws in the first tick too, so that a process which starts later is out of step.
  app.system("gamble").each([=](Entity entity, Luck& luck, const Tick& tick) {
    if (entity.index() != entities / 3 || (tick.number != 1 && tick.number != 4)) return;
    luck.value = draw(source);
  });
  app.world().on_add<Blessed>("bless", [=](World& world, const Change<Blessed>& blessed) {
    world.set(blessed.entity, Luck{draw(source)});
  });
}

}  // namespace fickle

ORRERY_PLUGIN("fickle", fickle::build);
