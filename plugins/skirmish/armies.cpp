#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <string>

#include "skirmish.hpp"

namespace skirmish {
namespace {

using namespace orrery;
using namespace std::chrono_literals;

constexpr std::uint32_t squad_size = 20;
/// The battlefield grows with the armies, so that battles of all sizes have the same density.
constexpr float square_metres_a_unit = 60;
constexpr std::array squad_names{"Badgers", "Cranes", "Foxes",  "Herons",
                                 "Lynxes",  "Otters", "Ravens", "Wolves"};

Battlefield battlefield_for(std::uint32_t units) {
  const float area = static_cast<float>(units) * square_metres_a_unit;
  return {.reach = std::max(std::sqrt(area) / 2, 20.0F),
          .red_strength = units - units / 2,
          .blue_strength = units / 2};
}

/// Spawns new squads at random places, once an army has lost as many units as a squad has.
void reinforce(Battlefield& field, const Census& census, Commands commands, Random random) {
  const auto bring_up = [&](Team team, std::uint32_t units, std::uint32_t strength) {
    if (units > 0 && units + squad_size > strength) return;
    for (; units < strength; units += squad_size) {
      const std::string name = squad_names[random.below(squad_names.size())];
      const Squad squad{name + " " + std::to_string(++field.squads_sent), team,
                        std::min(squad_size, strength - units)};
      const Vec2 center = Vec2{random.uniform(-1, 1), random.uniform(-1, 1)} * field.reach;
      muster(squad, center, commands, random);
    }
  };
  bring_up(Team::red, census.red, field.red_strength);
  bring_up(Team::blue, census.blue, field.blue_strength);
}

/// A squad is disbanded when a tenth of its units are left. MemberOf cascades, so the survivors are
/// despawned with the squad.
void disband_broken(Row row, const Squad& squad, Relations<const MemberOf> members) {
  if (members.to(row).size() <= squad.size / 10) row.despawn();
}

}  // namespace

Vec2 place_in_formation(std::uint32_t unit) {
  // The units stand on a sunflower spiral, which fills a disc evenly for any number of units.
  constexpr float golden_angle = 2.39996F;
  const auto seed = static_cast<float>(unit);
  return rotated(Vec2{1.5F * std::sqrt(seed), 0}, golden_angle * seed);
}

Entity muster(const Squad& squad, Vec2 center, Commands commands, Random& random) {
  // The squad is not spawned until the phase ends, but its handle already works in commands and
  // replies.
  const Entity banner = commands.spawn(squad);
  for (std::uint32_t i = 0; i < squad.size; ++i) {
    const Vec2 place = center + place_in_formation(i);
    // A random first wait staggers the units, which spreads their work evenly over the ticks.
    const Soldier soldier{
        .position = {place}, .destination = {place}, .weapon = {.wait_seconds = random.uniform()}};
    const Entity unit =
        squad.team == Team::red ? commands.spawn(soldier, Red{}) : commands.spawn(soldier, Blue{});
    if (i % 4 == 0) commands.set(unit, Shield{});
    commands.relate<MemberOf>(unit, banner);
  }
  return banner;
}

void add_armies(App& app, std::uint32_t units) {
  app.system("survey_field", Phase::pre_startup).run([units](Battlefield& field) {
    field = battlefield_for(units);
  });
  app.system("deploy_armies", Phase::startup).run<reinforce>();

  app.system("disband_broken").every(500ms).each<disband_broken>();

  // The counting systems write the Census that reinforce reads, so data flow runs them first.
  app.system("reinforce", Phase::post_update).every(100ms).run<reinforce>();
  app.system("count_red", Phase::post_update).with<Red>().each([](Count<&Census::red> red) {
    red.add();
  });
  app.system("count_blue", Phase::post_update).with<Blue>().each([](Count<&Census::blue> blue) {
    blue.add();
  });
}

}  // namespace skirmish
