#include "world/despawner.hpp"

#include <algorithm>

#include "storage/write_digest.hpp"

namespace orrery::detail {

template <class Visit>
void Despawner::each_link_group(Visit visit) {
  std::size_t begin = 0;
  for (const LinkGroup& group : link_groups_) {
    visit(group, std::span(links_).subspan(begin, group.end - begin));
    begin = group.end;
  }
}

Despawner::Result Despawner::despawn(std::span<const Entity> entities) {
  const auto has_links = [](const auto& relation) { return relation.second->size() != 0; };
  if (!undo_log_.recording && !observers_.observes_despawns() &&
      std::ranges::none_of(storage_.all_relations(), has_links)) {
    return despawn_unobserved(entities);
  }
  const Result result = collect_with_cascades(entities, despawned_);
  find_links();
  for (const Entity entity : despawned_) storage_.entities.unmark(entity);
  if (undo_log_.recording) {
    despawn_in_transaction();
    return result;
  }

  each_link_group([&](const LinkGroup& group, std::span<RelationEntry*> links) {
    observers_.notify(Trigger::On::removed, group.store->type(), group.cause, links);
  });
  observers_.notify_despawns(despawned_, [this](Entity entity, const Type& type) {
    return entity_has(storage_, type, entity);
  });

  each_link_group([&](const LinkGroup& group, std::span<RelationEntry*> links) {
    for (RelationEntry* link : links) group.store->erase(*link);
  });
  storage_.tables.erase(despawned_);
  for (const Entity entity : despawned_) {
    digest_removal(entity);
    storage_.release(entity);
  }
  return result;
}

// With no observers and no links, each entity can be despawned as it is found, with the same
// result.
Despawner::Result Despawner::despawn_unobserved(std::span<const Entity> entities) {
  const std::size_t before = storage_.entities.alive_count();
  for (const Entity entity : entities) {
    const RowRange row = storage_.entities.find(entity);
    if (row.chunk == nullptr) continue;
    digest_removal(entity);
    storage_.tables.vacate(row);
    storage_.release(entity);
  }
  storage_.tables.fill_holes();
  const std::size_t despawned = before - storage_.entities.alive_count();
  return {despawned, entities.size() - despawned};
}

const std::vector<Entity>& Despawner::with_cascades(std::span<const Entity> entities) {
  collect_with_cascades(entities, listed_);
  for (const Entity entity : listed_) storage_.entities.unmark(entity);
  return listed_;
}

Despawner::Result Despawner::collect_with_cascades(std::span<const Entity> entities,
                                                   std::vector<Entity>& despawned) {
  despawned.clear();
  Result result;
  for (const Entity entity : entities) {
    if (!storage_.entities.alive(entity) || !storage_.entities.mark(entity)) {
      ++result.skipped;
      continue;
    }
    despawned.push_back(entity);
    // The output list doubles as the work queue, so a cascade of any depth needs no recursion.
    for (std::size_t next = despawned.size() - 1; next < despawned.size(); ++next) {
      for (const auto& [type, store] : storage_.all_relations()) {
        if (store->size() == 0 || !type->schema().cascade) continue;
        store->each_of(despawned[next], Direction::incoming, [&](const RelationEntry& link) {
          if (storage_.entities.mark(link.source)) despawned.push_back(link.source);
        });
      }
    }
  }
  result.despawned = despawned.size();
  return result;
}

// A link whose ends are both despawned is collected once, with its source.
void Despawner::find_links() {
  links_.clear();
  link_groups_.clear();
  for (const auto& [type, store] : storage_.all_relations()) {
    if (store->size() == 0) continue;
    for (const Entity entity : despawned_) {
      store->each_of(entity, Direction::outgoing,
                     [&](RelationEntry& link) { links_.push_back(&link); });
    }
    link_groups_.push_back({store, Cause::despawned, links_.size()});
    for (const Entity entity : despawned_) {
      store->each_of(entity, Direction::incoming, [&](RelationEntry& link) {
        if (!storage_.entities.marked(link.source)) links_.push_back(&link);
      });
    }
    link_groups_.push_back({store, Cause::target_despawned, links_.size()});
  }
}

void Despawner::despawn_in_transaction() {
  each_link_group([&](const LinkGroup& group, std::span<RelationEntry*> links) {
    for (RelationEntry* link : links) undo_log_.unlink(*group.store, *link, group.cause);
  });
  for (const Entity entity : despawned_) {
    digest_removal(entity);
    undo_log_.despawn(entity);
  }
}

}  // namespace orrery::detail
