#include "outpost.hpp"

namespace outpost {
namespace {

bool is_party_to_offer(const World& world, Entity player, Entity maker) {
  return player == maker || player == world.get<Offer>(maker).to;
}

/// Whatever is not named here, such as an Account, never reaches a player.
void declare_players(App& app) {
  Players players(app);
  players.accept<Step, Dig, Build, Attack, Craft, Eat, Propose, Accept, Decline, Say, Rename>();
  players.accept<Travel>();

  players.range<&Position::at>(28);
  players.hide<Offline>();
  players.show<Position>().precision(1.0 / 64);
  players.show<Health>();
  players.show<Name>();
  players.show<Dead>();
  players.show<Monster>();
  players.show<Destination>().only<&Destination::at>().precision(1.0 / 64).to_owner();
  players.show<Bag>().to_owner();
  players.show<Crafting>().to_owner();
  players.show<Score>().to_owner();
  players.show<Offer>().when(is_party_to_offer);
  // This map is small. Give the chunks of a large one a Position, and they come with the range.
  players.show<Chunk>().everywhere();
  players.show<Siege>();
  players.show<Leaderboard>();
  players.show<Catalog>();
  players.show<Gate>();

  players.send_to_all<Said>();
  players.send_to_all<Announced>();
  players.send_to<&TurnedBack::character>();
  players.send_near<&Struck::from>(28);
}

void build(App& app) {
  const auto seed = app.setting<std::uint64_t>("seed", 1);
  app.set_seed(seed);

  add_items(app);
  add_terrain(app, seed);
  add_characters(app);
  add_movement(app);
  add_bag(app);
  add_trade(app);
  add_building(app);
  add_combat(app);
  add_monsters(app);
  add_siege(app, app.setting<int>("day_seconds", 60, 1, 86'400),
            app.setting<int>("night_seconds", 40, 1, 86'400));
  add_bots(app, app.setting<int>("bots", 3, 0, 100));
  add_gate(app, app.setting<std::string>("gate_to", ""));
  declare_players(app);
}

}  // namespace
}  // namespace outpost

ORRERY_PLUGIN("outpost", outpost::build, "1");
