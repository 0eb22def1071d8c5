#include "skirmish.hpp"

namespace skirmish {

void build(orrery::App& app) {
  app.set_seed(app.setting<std::uint64_t>("seed", 1));
  // A type that a system uses is registered automatically, but a bundle must be defined explicitly.
  app.define<Soldier>();

  add_armies(app, app.setting<std::uint32_t>("units", 20'000, 0, 10'000'000));
  add_combat(app);
  add_players(app);
}

}  // namespace skirmish

ORRERY_PLUGIN("skirmish", skirmish::build, "1");
