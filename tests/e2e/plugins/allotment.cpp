// A game that reads the wall time, draws secret numbers, logs, exports metrics and has indexes.
//
// Flavours: `loose` lacks the unique index, `mending` is version 2, whose upgrade step makes names
// unique, `tangled` has a schedule with errors, and `clashing` has two metrics of one exported
// name.

#include <cstdint>
#include <orrery/orrery.hpp>
#include <string>
#include <vector>

#include "flavour.hpp"

namespace allotment {

using namespace orrery;

struct Almanac {
  double started_at = 0;
  double upgraded_at = 0;
  std::uint64_t first_draw = 0;
  std::uint64_t draw = 0;
};
ORRERY_RESOURCE(Almanac, started_at, upgraded_at, first_draw, draw);

struct Market {
  double sold = 0;
  std::int32_t price = 3;
};
ORRERY_RESOURCE(Market, sold, price);

struct Crop {
  double planted_at = 0;
  double age = 0;
};
ORRERY_COMPONENT(Crop, planted_at, age);

struct Gardener {
  std::string name;
  std::int32_t plot = 0;
  std::vector<std::int32_t> tools;
};
ORRERY_COMPONENT(Gardener, name, plot, tools);

struct Weed {};
ORRERY_COMPONENT(Weed);

struct Helps {};
ORRERY_RELATION(Helps);

/// Logs its text, and one field.
struct Shout {
  std::string text;
  std::string name;
  std::string value;
};
ORRERY_INPUT(Shout, text, name, value);

void add_logs(App& app) {
  game_log::info("built");
  app.on<Shout>([](Transaction& /*tx*/, const Shout& shout) {
    game_log::warn(shout.text, {{shout.name, shout.value}, {"loud", true}});
  });
  app.system("complain").each([](Entity weed, const Weed& /*tag*/) {
    game_log::debug("a weed, in detail");
    game_log::info("a weed", {{"weed", weed}});
  });
}

void add_metrics(App& app) {
  app.counter<&Market::sold>("sold", "Crops sold.\nA \\ stays \xFF text.");
  app.gauge<&Market::price>(flavour_is("mending") ? "cost" : "price", "The price of a crop.");
  if (flavour_is("clashing")) app.gauge<&Market::price>("sold_total", "The same name.");
}

void mend_names(World& world, const Upgrade& /*upgrade*/) {
  world.resource<Almanac>().upgraded_at = world.tick().wall_time;
  game_log::info("upgraded");
  for (const Entity twin : world.find_all<&Gardener::name>("twin")) {
    world.modify<Gardener>(twin,
                           [&](Gardener& named) { named.name += std::to_string(twin.index()); });
  }
}

void build(App& app) {
  app.define<Helps>();
  app.index<&Gardener::plot>();
  if (!flavour_is("loose")) app.unique_index<&Gardener::name>();
  if (flavour_is("mending")) app.on_upgrade(mend_names);
  add_logs(app);
  add_metrics(app);

  app.system("dig", Phase::startup).run([](Almanac& almanac, const Tick& tick, SecureRandom dice) {
    almanac.started_at = tick.wall_time;
    almanac.first_draw = dice.next();
    game_log::info("dug");
  });
  app.system("draw").run([](Almanac& almanac, SecureRandom dice) { almanac.draw = dice.next(); });
  app.system("grow").each([](Crop& crop, const Tick& tick) {
    if (crop.planted_at == 0) crop.planted_at = tick.wall_time;
    crop.age = tick.wall_time - crop.planted_at;
  });
  if (!flavour_is("tangled")) return;
  app.system("redraw").run([](Almanac& almanac) { almanac.draw = 0; });
  app.system("wilt").each([](Crop& crop) { crop.age = 0; });
}

}  // namespace allotment

ORRERY_PLUGIN("allotment", allotment::build, flavour_is("mending") ? "2" : "1");
