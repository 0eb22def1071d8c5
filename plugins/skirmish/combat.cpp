#include <algorithm>
#include <limits>

#include "skirmish.hpp"

namespace skirmish {
namespace {

using namespace orrery;

constexpr float any_distance = std::numeric_limits<float>::infinity();
constexpr float metres_a_second = 4;
constexpr float stun_seconds = 2;

float count_down(float seconds, const Tick& tick) { return std::max(seconds - tick.dt, 0.0F); }

/// Returns how long a unit runs before it checks its target's position again: about the time until
/// the two could be in range.
float chase_seconds(float gap) { return std::clamp(gap / (2 * metres_a_second), 0.25F, 1.0F); }

// A system that is given to `each` runs for every entity that has its components, on all workers.

void move_units(const Tick& tick, Position& position, const Destination& destination) {
  position.at = move_towards(position.at, destination.at, metres_a_second * tick.dt);
}

void reload_weapons(const Tick& tick, Weapon& weapon) {
  weapon.wait_seconds = count_down(weapon.wait_seconds, tick);
}

void recharge_shields(const Tick& tick, Shield& shield) {
  shield.wait_seconds = count_down(shield.wait_seconds, tick);
}

void recover(const Tick& tick, Entity unit, Stunned& stunned, Commands commands) {
  stunned.seconds_left = count_down(stunned.seconds_left, tick);
  if (stunned.seconds_left == 0) commands.remove<Stunned>(unit);
}

template <class Enemy>
void take_aim(Entity unit, const Position& position, const Weapon& weapon,
              Nearby<&Position::at, With<Enemy>> enemies, Commands commands) {
  if (weapon.wait_seconds > 0) return;
  if (const auto enemy = enemies.nearest(position.at, any_distance)) {
    commands.relate<Targets>(unit, enemy->entity);
  }
}

// Two workers could shoot the same victim at once, so a shot does not write to the victim. It emits
// an event, and events merge in the same order however the work was divided.
void attack(Entity unit, const Position& position, Weapon& weapon, Destination& destination,
            Relations<const Targets> targets, Lookup<const Position> positions,
            Emitter<Damage> damage, Random random) {
  if (weapon.wait_seconds > 0) return;
  const Entity enemy = targets.target(unit);
  const auto enemy_position = positions.try_get(enemy);
  if (!enemy_position) return;

  const float gap = distance(position.at, enemy_position->at) - weapon.range;
  if (gap > 0) {
    destination.at = enemy_position->at;
    weapon.wait_seconds = chase_seconds(gap);
  } else {
    damage.emit({.attacker = unit,
                 .victim = enemy,
                 .amount = weapon.damage * random.uniform(0.5F, 1.5F),
                 .stun_seconds = random.chance(weapon.stun_chance) ? stun_seconds : 0});
    destination.at = position.at;
    weapon.wait_seconds = weapon.reload_seconds;
  }
}

// A system that is given to `run` runs once a tick.

// A system that takes Events<Damage> without const may cancel the events, so it is scheduled before
// take_damage, which only reads them.
void raise_shields(Events<Damage> hits, Lookup<Shield> shields) {
  for (const auto& hit : hits) {
    shields.try_modify(hit->victim, [&](Shield& shield) {
      if (shield.wait_seconds > 0) return;
      shield.wait_seconds = shield.recharge_seconds;
      hit.cancel("shielded");
    });
  }
}

void take_damage(Events<const Damage> hits, Lookup<HitPoints> hit_points, Lookup<const Red> reds,
                 Emitter<Death> deaths, Commands commands) {
  for (const Damage& hit : hits) {
    hit_points.try_modify(hit.victim, [&](HitPoints& points) {
      // A unit that an earlier hit killed still exists, because despawns wait for the end of the
      // phase.
      if (points.left <= 0) return;
      points.left -= hit.amount;
      if (points.left <= 0) {
        deaths.emit({hit.attacker, hit.victim, reds.has(hit.victim) ? Team::red : Team::blue});
      } else if (hit.stun_seconds > 0) {
        commands.set(hit.victim, Stunned{hit.stun_seconds});
      }
    });
  }
}

void remove_fallen(Row unit, const HitPoints& points) {
  if (points.left <= 0) unit.despawn();
}

void keep_score(Events<const Death> deaths, Score& score) {
  for (const Death& death : deaths) ++(death.victim_team == Team::red ? score.blue : score.red);
}

}  // namespace

void add_combat(App& app) {
  app.system("raise_shields", Phase::pre_update).run<raise_shields>();
  app.system("take_damage", Phase::pre_update).run<take_damage>();
  app.system("remove_fallen", Phase::pre_update).each<remove_fallen>();
  app.system("keep_score", Phase::pre_update).run<keep_score>();

  app.system("move_units", Phase::fixed_update).without<Stunned>().each<move_units>();
  app.system("reload_weapons", Phase::fixed_update).each<reload_weapons>();
  app.system("recharge_shields", Phase::fixed_update).each<recharge_shields>();
  app.system("recover", Phase::fixed_update).each<recover>();

  app.system("attack").without<Stunned, UnderOrders>().each<attack>();
  app.system("red_takes_aim").with<Red>().without<Targets, UnderOrders>().each<take_aim<Blue>>();
  app.system("blue_takes_aim").with<Blue>().without<Targets, UnderOrders>().each<take_aim<Red>>();
}

}  // namespace skirmish
