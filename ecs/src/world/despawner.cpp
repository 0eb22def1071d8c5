#include "world/despawner.hpp"

#include <algorithm>

namespace orrery::detail {

template <class Visit>
void Despawner::each_link_group(Visit visit) {
  std::size_t begin = 0;
  for (const LinkGroup& group : link_groups_) {
    visit(group, std::span(links_).subspan(begin, group.end - begin));
    begin = group.end;
  }
}

Despawner::Toll Despawner::despawn(std::span<const Entity> entities) {
  const auto has_links = [](const auto& relation) { return relation.second->size() != 0; };
  if (!observers_.any_of_deaths() && std::ranges::none_of(storage_.all_relations(), has_links)) {
    return despawn_unnoticed(entities);
  }
  const Toll toll = find_victims(entities, victims_);
  find_links();
  for (const Entity victim : victims_) storage_.entities.unmark(victim);

  each_link_group([&](const LinkGroup& group, std::span<RelationEntry*> links) {
    observers_.notify(Trigger::On::removed, group.store->type(), group.cause, links);
  });
  notify_components();
  observers_.notify({.on = Trigger::On::despawned, .entities = victims_});

  each_link_group([&](const LinkGroup& group, std::span<RelationEntry*> links) {
    for (RelationEntry* link : links) group.store->erase(*link);
  });
  storage_.tables.erase(victims_);
  for (const Entity victim : victims_) {
    storage_.entities.free(victim);
    storage_.reclaimer.note_death(victim);
  }
  return toll;
}

// With nobody to tell and nothing to take along, each can die as it is found, to the same result.
Despawner::Toll Despawner::despawn_unnoticed(std::span<const Entity> entities) {
  const std::size_t before = storage_.entities.alive_count();
  for (const Entity entity : entities) {
    const Run row = storage_.entities.find(entity);
    if (row.chunk == nullptr) continue;
    storage_.tables.leave(row);
    storage_.entities.free(entity);
    storage_.reclaimer.note_death(entity);
  }
  storage_.tables.fill_holes();
  const std::size_t victims = before - storage_.entities.alive_count();
  return {victims, entities.size() - victims};
}

std::size_t Despawner::count_victims(std::span<const Entity> entities) {
  find_victims(entities, counted_);
  for (const Entity victim : counted_) storage_.entities.unmark(victim);
  return counted_.size();
}

Despawner::Toll Despawner::find_victims(std::span<const Entity> entities,
                                        std::vector<Entity>& victims) {
  victims.clear();
  Toll toll;
  for (const Entity entity : entities) {
    if (!storage_.entities.alive(entity) || !storage_.entities.mark(entity)) {
      ++toll.skipped;
      continue;
    }
    victims.push_back(entity);
    // The list is its own queue of work, so a chain of any length needs no stack.
    for (std::size_t next = victims.size() - 1; next < victims.size(); ++next) {
      for (const auto& [type, store] : storage_.all_relations()) {
        if (store->size() == 0 || !type->schema().cascade) continue;
        store->each_of(victims[next], Direction::incoming, [&](const RelationEntry& link) {
          if (storage_.entities.mark(link.source)) victims.push_back(link.source);
        });
      }
    }
  }
  toll.victims = victims.size();
  return toll;
}

// A link between two victims goes with its source.
void Despawner::find_links() {
  links_.clear();
  link_groups_.clear();
  for (const auto& [type, store] : storage_.all_relations()) {
    if (store->size() == 0) continue;
    for (const Entity victim : victims_) {
      store->each_of(victim, Direction::outgoing,
                     [&](RelationEntry& link) { links_.push_back(&link); });
    }
    link_groups_.push_back({store, Cause::despawned, links_.size()});
    for (const Entity victim : victims_) {
      store->each_of(victim, Direction::incoming, [&](RelationEntry& link) {
        if (!storage_.entities.marked(link.source)) links_.push_back(&link);
      });
    }
    link_groups_.push_back({store, Cause::target_despawned, links_.size()});
  }
}

void Despawner::notify_components() {
  // A copy, since observers may subscribe and unsubscribe.
  observed_.clear();
  for (const auto& [type, count] : observers_.removals()) observed_.push_back(type);
  for (const Type* type : observed_) {
    holders_.clear();
    for (const Entity victim : victims_) {
      if (holds(storage_, *type, victim)) holders_.push_back(victim);
    }
    observers_.notify({Trigger::On::removed, type, Cause::despawned, holders_});
  }
}

}  // namespace orrery::detail
