#pragma once

#include "simulated_worlds.hpp"

namespace orrery::server {

/// The traders and the gold of worlds that have nothing in transit. Taking it fails the test if a
/// trader is in two worlds or is not whole.
class Census {
 public:
  struct Entry {
    SimulatedWorld* world;
    Entity entity;
    std::int64_t chest_gold;
  };

  explicit Census(SimulatedWorlds& worlds) {
    for (SimulatedWorld& world : worlds.all) {
      const std::vector<Entity> found = traders_in(world.world());
      for (const Entity trader : found) count(world, trader);
      if (world.world().size() != 2 * found.size() || !has_only_wage_timers(world.world())) {
        world.scheduler.fail(world.name + " has a stray chest or timer");
      }
      gold += world.world().resource<traders::Ledger>().unclaimed_gold;
      arrivals += world.world().resource<traders::Ledger>().arrivals;
    }
  }

  /// Any other timer is an answer or a departure that is still to come.
  static bool has_only_wage_timers(const World& world) {
    return world.stats().timers == traders_in(world).size();
  }

  std::map<std::string, Entry> by_name;
  std::int64_t gold = 0;
  /// The accepted hand-offs, as the worlds have counted them and as the traders have.
  std::uint64_t arrivals = 0;
  std::uint64_t journeys = 0;

 private:
  static std::vector<Entity> traders_in(const World& world) {
    std::vector<Entity> found = world.select({});
    std::erase_if(found, [&](Entity entity) { return !world.has<traders::Trader>(entity); });
    return found;
  }

  void count(SimulatedWorld& home, Entity entity) {
    const World& world = home.world();
    const std::string name = world.get<traders::Name>(entity).text;
    const auto trader = world.get<traders::Trader>(entity);
    if (world.find<&traders::Name::text>(name) != entity || !world.remaining(trader.wages) ||
        world.sources<traders::CarriedBy>(entity) != std::vector{trader.chest}) {
      home.scheduler.fail(name + " has lost its name, its timer or its chest");
    }
    const std::int64_t chest_gold = world.get<traders::Purse>(trader.chest).gold;
    if (!by_name.emplace(name, Entry{&home, entity, chest_gold}).second) {
      home.scheduler.fail(name + " is in two worlds");
    }
    gold += chest_gold + world.get<traders::Purse>(entity).gold;
    journeys += trader.journeys;
  }
};

}  // namespace orrery::server
