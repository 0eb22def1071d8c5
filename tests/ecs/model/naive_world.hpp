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

/// The types that the model uses. Each holds one number, which for a tag is 0.
enum class TypeId { health, wide, frozen, stun, name, likes, child_of, none };

/// One notification: what happened, the type, the entity, the target, the cause and the value.
using Observation = std::tuple<Trigger::On, TypeId, Entity, Entity, Cause, int>;

/// The reference model of a World. It has two built-in observers that change it: a new Stun freezes
/// its entity, and an entity is stunned when the target of its Likes is despawned.
class NaiveWorld {
 public:
  using Components = std::map<TypeId, int>;

  struct Link {
    TypeId type_id;
    Entity source;
    Entity target;
    int value;
  };

  static constexpr int stun_on_lost_target = 7;

  void spawn(Entity entity) {
    entities[entity];
    observe(Trigger::On::spawned, TypeId::none, entity);
  }

  void set(Entity entity, TypeId type_id, int value) {
    const auto [held, is_new] = entities.at(entity).emplace(type_id, value);
    if (is_new || held->second != value) changed[type_id].insert(entity);
    held->second = value;
    if (!is_new) return;
    added[type_id].insert(entity);
    observe(Trigger::On::added, type_id, entity, {}, Cause::none, value);
    if (type_id == TypeId::stun) queued_.emplace_back(entity, TypeId::frozen, 0);
  }

  void remove(Entity entity, TypeId type_id, Cause cause = Cause::removed) {
    remove_links(
        cause, [&](const Link& link) { return link.type_id == type_id && link.source == entity; });
    if (const auto held = entities.at(entity).extract(type_id)) {
      observe(Trigger::On::removed, type_id, entity, {}, cause, held.mapped());
      changed[type_id].erase(entity);
      added[type_id].erase(entity);
    }
  }

  void relate(const Link& made) {
    for (Link& link : links) {
      if (link.type_id != made.type_id || link.source != made.source) continue;
      if (link.target != made.target) continue;
      link.value = made.value;
      return;
    }
    links.push_back(made);
    observe(Trigger::On::added, made.type_id, made.source, made.target, Cause::none, made.value);
  }

  void unrelate(Entity source, Entity target, TypeId type_id) {
    remove_links(Cause::removed, [&](const Link& link) {
      return link.type_id == type_id && link.source == source && link.target == target;
    });
  }

  [[nodiscard]] std::set<Entity> with_cascades(std::set<Entity> to_despawn) const {
    std::erase_if(to_despawn, [&](Entity entity) { return !entities.contains(entity); });
    for (std::size_t known = 0; std::exchange(known, to_despawn.size()) != to_despawn.size();) {
      for (const Link& link : links) {
        if (link.type_id == TypeId::child_of && to_despawn.contains(link.target)) {
          to_despawn.insert(link.source);
        }
      }
    }
    return to_despawn;
  }

  /// Returns the number of entities despawned, including cascades.
  std::size_t despawn(const std::set<Entity>& roots) {
    const std::set<Entity> to_despawn = with_cascades(roots);
    remove_links(Cause::despawned,
                 [&](const Link& link) { return to_despawn.contains(link.source); });
    remove_links(Cause::target_despawned,
                 [&](const Link& link) { return to_despawn.contains(link.target); });
    for (const Entity entity : to_despawn) {
      const Components& components = entities.at(entity);
      while (!components.empty()) remove(entity, components.begin()->first, Cause::despawned);
      observe(Trigger::On::despawned, TypeId::none, entity);
      entities.erase(entity);
    }
    return to_despawn.size();
  }

  void flush() {
    for (const auto& [entity, type_id, value] : std::exchange(queued_, {})) {
      entities.contains(entity) ? set(entity, type_id, value) : skip();
    }
  }
  void flush_all() {
    while (!queued_.empty()) flush();
  }
  void skip() { ++skipped; }

  void observe(Trigger::On on, TypeId type_id, Entity entity, Entity target = {},
               Cause cause = Cause::none, int value = 0) {
    observations.emplace_back(on, type_id, entity, target, cause, value);
  }

  std::map<Entity, Components> entities;
  /// The links in order of creation.
  std::vector<Link> links;
  /// The entities that changed or gained each type since the test last cleared these sets.
  std::map<TypeId, std::set<Entity>> changed, added;
  std::vector<Observation> observations;
  std::uint64_t skipped = 0;

 private:
  template <class Predicate>
  void remove_links(Cause cause, Predicate should_remove) {
    for (const Link& link : links) {
      if (!should_remove(link)) continue;
      observe(Trigger::On::removed, link.type_id, link.source, link.target, cause, link.value);
      if (link.type_id == TypeId::likes && cause == Cause::target_despawned) {
        queued_.emplace_back(link.source, TypeId::stun, stun_on_lost_target);
      }
    }
    std::erase_if(links, should_remove);
  }

  std::vector<std::tuple<Entity, TypeId, int>> queued_;
};

}  // namespace orrery::test
