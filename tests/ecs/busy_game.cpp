#include "busy_game.hpp"

#include <orrery/orrery.hpp>

#include "sample_game.hpp"

namespace orrery::test {
namespace {

void wander(Velocity& velocity, Random random) {
  velocity.linear = {random.uniform(-9, 9), random.uniform(-9, 9)};
}

void travel(Position& position, const Velocity& velocity, const Tick& now) {
  position.at.x += velocity.linear.x * now.dt;
  position.at.y += velocity.linear.y * now.dt;
}

/// Each entity occasionally links to the current leader, and later hits its link's target or
/// itself.
void attack(Entity self, const Position&, const Score& score, Relations<const Likes> likes,
            Lookup<const Health> healths, Random random, Emitter<Hit> hits, Commands commands) {
  if (!random.chance(0.1F)) return;
  if (const Entity target = likes.target(self)) {
    hits.emit({static_cast<int>(random.below(60)), random.chance(0.5F) ? self : target});
    commands.remove<Likes>(self);
  } else if (healths.has(score.leader)) {
    commands.relate(self, score.leader, Likes{score.points});
  }
}

void block(Events<Hit> hits, Lookup<const Frozen> frozen) {
  for (const auto& hit : hits) {
    if (frozen.has(hit->victim)) hit.cancel("the victim is frozen, and cannot be hurt");
  }
}

void hurt(Events<const Hit> hits, Lookup<Health> healths, Commands commands) {
  for (const Hit& hit : hits) {
    if (!healths.has(hit.victim)) continue;
    healths.modify(hit.victim, [&](Health& health) { health.current -= hit.damage; });
    commands.set(hit.victim, Stun{3});
  }
}

void recover(Entity self, Stun& stun, Commands commands) {
  if (--stun.ticks > 0) return;
  commands.remove<Stun>(self);
  commands.remove<Frozen>(self);
}

void replace_dead(Row row, const Health& health, const Position& position, Commands commands) {
  if (health.current > 0) return;
  row.despawn();
  const Entity replacement = commands.spawn(Character{.body = {position}, .health = {30, 30}});
  commands.spawn(Gear{.owner = replacement});
}

void scrap_orphans(Row row, const Gear& gear, Random random) {
  if (gear.owner && random.chance(0.5F)) row.despawn();
}

void sum_positions(Columns<const Position> positions, Sum<&Totals::sum> sum) {
  for (const float x : positions.field(&Position::at, &Point::x)) sum.add(x);
}

void choose_leader(Select<const Health, Without<Stun>> candidates, const Totals& totals,
                   Score& score) {
  score.points = static_cast<int>(totals.sum);
  candidates.each([&](Entity entity, const Health&) { score.leader = entity; });
}

}  // namespace

void build_busy_game(App& app, std::size_t units) {
  app.set_seed(7);
  app.world().spawn_many(units, [](std::size_t) { return Character{.health = {30, 30}}; });
  app.world().on_add<Stun>("freeze", [](World& world, const Change<Stun>& stun) {
    if (stun.entity.index() % 2 == 0) world.set(stun.entity, Frozen{});
  });
  app.world().on_event<Hit>("tally", [](World& world, const Hit& hit) {
    world.resource<Totals>().other_count += hit.damage;
  });
  app.system("wander", Phase::pre_update).without<Stun>().each<wander>();
  app.system("travel", Phase::fixed_update).without<Frozen>().each<travel>();
  app.system("attack").each<attack>();
  app.system("block").run<block>();
  app.system("hurt").every_ticks(2).run<hurt>();
  app.system("recover").each<recover>();
  app.system("replace_dead", Phase::post_update).changed<Health>().each<replace_dead>();
  app.system("scrap_orphans", Phase::post_update).each<scrap_orphans>();
  app.system("survey", Phase::late_update).each_chunk<sum_positions>();
  app.system("elect", Phase::late_update).run<choose_leader>();
  app.system("count_hurt", Phase::pre_render)
      .where([](const Health& health) { return health.current < health.max; })
      .each([](Count<&Totals::count> count) { count.add(); });
}

}  // namespace orrery::test
