// What a world should do, written as plainly as possible and with no thought for speed.
#pragma once

#include <algorithm>
#include <map>
#include <set>
#include <tuple>
#include <utility>
#include <vector>

#include <orrery/observer.hpp>

namespace orrery::test {

/// The types in play. Each holds one number, which for a tag is 0.
enum class Trait { health, cargo, frozen, stun, name, likes, child_of, none };

/// What an observer is told: what happened, to which type, entity and target, why, and the value.
using Told = std::tuple<Trigger::On, Trait, Entity, Entity, Cause, int>;

/// It has two observers that change it: a new stun freezes its entity, and an entity that loses
/// someone it likes is stunned.
class NaiveWorld {
 public:
  using Traits = std::map<Trait, int>;

  struct Bond {
    Trait trait;
    Entity source;
    Entity target;
    int value;
  };

  static constexpr int grief = 7;

  void spawn(Entity entity) {
    entities[entity];
    tell(Trigger::On::spawned, Trait::none, entity);
  }

  void set(Entity entity, Trait trait, int value) {
    const auto [held, is_new] = entities.at(entity).emplace(trait, value);
    if (is_new || held->second != value) changed[trait].insert(entity);
    held->second = value;
    if (!is_new) return;
    added[trait].insert(entity);
    tell(Trigger::On::added, trait, entity, {}, Cause::none, value);
    if (trait == Trait::stun) queued_.emplace_back(entity, Trait::frozen, 0);
  }

  void remove(Entity entity, Trait trait, Cause cause = Cause::removed) {
    cut(cause, [&](const Bond& bond) { return bond.trait == trait && bond.source == entity; });
    if (const auto held = entities.at(entity).extract(trait)) {
      tell(Trigger::On::removed, trait, entity, {}, cause, held.mapped());
      changed[trait].erase(entity);
      added[trait].erase(entity);
    }
  }

  void relate(const Bond& made) {
    for (Bond& bond : bonds) {
      if (bond.trait != made.trait || bond.source != made.source) continue;
      if (bond.target != made.target) continue;
      bond.value = made.value;
      return;
    }
    bonds.push_back(made);
    tell(Trigger::On::added, made.trait, made.source, made.target, Cause::none, made.value);
  }

  void unrelate(Entity source, Entity target, Trait trait) {
    cut(Cause::removed, [&](const Bond& bond) {
      return bond.trait == trait && bond.source == source && bond.target == target;
    });
  }

  [[nodiscard]] std::set<Entity> with_cascades(std::set<Entity> victims) const {
    std::erase_if(victims, [&](Entity entity) { return !entities.contains(entity); });
    for (std::size_t known = 0; std::exchange(known, victims.size()) != victims.size();) {
      for (const Bond& bond : bonds) {
        if (bond.trait == Trait::child_of && victims.contains(bond.target)) {
          victims.insert(bond.source);
        }
      }
    }
    return victims;
  }

  /// Returns how many died.
  std::size_t despawn(const std::set<Entity>& roots) {
    const std::set<Entity> victims = with_cascades(roots);
    cut(Cause::despawned, [&](const Bond& bond) { return victims.contains(bond.source); });
    cut(Cause::target_despawned, [&](const Bond& bond) { return victims.contains(bond.target); });
    for (const Entity victim : victims) {
      const Traits& traits = entities.at(victim);
      while (!traits.empty()) remove(victim, traits.begin()->first, Cause::despawned);
      tell(Trigger::On::despawned, Trait::none, victim);
      entities.erase(victim);
    }
    return victims.size();
  }

  void flush() {
    for (const auto& [entity, trait, value] : std::exchange(queued_, {})) {
      entities.contains(entity) ? set(entity, trait, value) : skip();
    }
  }
  void settle() {
    while (!queued_.empty()) flush();
  }
  void skip() { ++skipped; }

  void tell(Trigger::On on, Trait trait, Entity entity, Entity target = {},
            Cause cause = Cause::none, int value = 0) {
    told.emplace_back(on, trait, entity, target, cause, value);
  }

  std::map<Entity, Traits> entities;
  /// In the order in which they were made.
  std::vector<Bond> bonds;
  /// Since these were last cleared.
  std::map<Trait, std::set<Entity>> changed, added;
  std::vector<Told> told;
  std::uint64_t skipped = 0;

 private:
  template <class Predicate>
  void cut(Cause cause, Predicate is_cut) {
    for (const Bond& bond : bonds) {
      if (!is_cut(bond)) continue;
      tell(Trigger::On::removed, bond.trait, bond.source, bond.target, cause, bond.value);
      if (bond.trait == Trait::likes && cause == Cause::target_despawned) {
        queued_.emplace_back(bond.source, Trait::stun, grief);
      }
    }
    std::erase_if(bonds, is_cut);
  }

  std::vector<std::tuple<Entity, Trait, int>> queued_;
};

}  // namespace orrery::test
