#include "world/immediate_mutations.hpp"

#include <algorithm>

#include "schema/component_ref_fields.hpp"
#include "schema/digest.hpp"
#include "storage/uniqueness.hpp"
#include "storage/write_digest.hpp"

namespace orrery::detail {

void ImmediateMutations::spawn(std::span<const Entity> entities,
                               std::span<const ComponentRef> refs) {
  require_unique(storage_, {.entities = entities, .refs = refs, .spawns = true});
  undo_log_.recording ? undo_log_.spawn(entities, refs) : storage_.tables.insert(entities, refs);
  finish_spawn(entities, refs);
}

void ImmediateMutations::spawn_new(std::span<Entity> entities, std::span<const ComponentRef> refs) {
  require_unique(storage_, {.entities = entities, .refs = refs, .spawns = true});
  if (undo_log_.recording) {
    for (Entity& entity : entities) entity = reserve();
    undo_log_.spawn(entities, refs);
  } else {
    storage_.tables.insert_new(entities, refs);
  }
  finish_spawn(entities, refs);
}

void ImmediateMutations::finish_spawn(std::span<const Entity> entities,
                                      std::span<const ComponentRef> refs) {
  for (const ComponentRef& ref : refs) {
    if (!is_sparse(*ref.type) && !storage_.indexes.covers(*ref.type)) continue;
    for (std::size_t row = 0; row < entities.size(); ++row) {
      is_sparse(*ref.type) ? storage_.write(entities[row], ref, row)
                           : storage_.indexes.refresh(entities[row], *ref.type);
    }
  }
  if (undo_log_.recording) return;
  if (observers_.any(Trigger::On::spawned)) {
    observers_.notify({.on = Trigger::On::spawned, .entities = entities});
  }
  for (const ComponentRef& ref : refs) {
    if (!is_first_observed_ref(refs, ref)) continue;
    observers_.notify({.on = Trigger::On::added, .type = ref.type, .entities = entities});
  }
}

void ImmediateMutations::set(std::span<const Entity> entities, std::span<const ComponentRef> refs) {
  require_unique(storage_, {entities, refs});
  set_unchecked(entities, refs, 0);
}

void ImmediateMutations::set_unchecked(std::span<const Entity> entities,
                                       std::span<const ComponentRef> refs, std::size_t first_row) {
  selected_.clear();
  added_groups_.clear();
  for (const ComponentRef& ref : refs) {
    if (!is_first_observed_ref(refs, ref)) continue;
    select_entities(entities, *ref.type, false);
    added_groups_.push_back({ref.type, selected_.size()});
  }

  if (undo_log_.recording) {
    for (const Entity entity : entities) undo_log_.prepare_set(entity, refs);
  } else {
    storage_.tables.add_components(entities, refs);
  }
  for (const ComponentRef& ref : refs) {
    // A value that a later one replaces is not written. Otherwise a write that the later value
    // undoes would count as a change.
    const bool superseded =
        std::any_of(&ref + 1, refs.data() + refs.size(), [&](const ComponentRef& later) {
          return later.type == ref.type && later.patch == nullptr;
        });
    for (std::size_t row = 0; !superseded && row < entities.size(); ++row) {
      storage_.write(entities[row], ref, first_row + row);
    }
  }

  std::size_t begin = 0;
  for (const auto [type, end] : added_groups_) {
    observers_.notify({.on = Trigger::On::added,
                       .type = type,
                       .entities = std::span(selected_).subspan(begin, end - begin)});
    begin = end;
  }
}

void ImmediateMutations::remove(std::span<const Entity> entities, const Type& type) {
  selected_.clear();
  select_entities(entities, type, true);
  for (const Entity entity : selected_) digest_removal(entity, &type);
  if (is_relation(type)) {
    links_.clear();
    for (const Entity source : selected_) {
      storage_.relations(type).each_of(source, Direction::outgoing,
                                       [&](RelationEntry& link) { links_.push_back(&link); });
    }
    return remove_links(type);
  }

  remove_component(type);
  if (!storage_.indexes.covers(type)) return;
  for (const Entity entity : selected_) storage_.indexes.refresh(entity, type);
}

void ImmediateMutations::remove_component(const Type& type) {
  if (undo_log_.recording) {
    for (const Entity entity : selected_) undo_log_.remove(entity, type);
    return;
  }
  observers_.notify({Trigger::On::removed, &type, Cause::removed, selected_});
  if (is_table(type)) return storage_.tables.remove_component(selected_, type);
  for (const Entity entity : selected_) storage_.remove_sparse(entity, type);
}

void ImmediateMutations::relate(Entity source, Entity target, const ComponentRef& ref) {
  digest_write(WriteDigest::Op::relate, digest(source.id(), target.id()), *ref.type, ref.record);
  RelationStore& store = storage_.relations(*ref.type);
  if (RelationEntry* known = store.find(source, target)) {
    if (undo_log_.recording) undo_log_.save_link(*ref.type, *known);
    assign_to_record(known->record(), ref);
    return;
  }
  storage_.arrivals.note(source);
  if (undo_log_.recording) return undo_log_.link(store, source, target, ref.record);
  RelationEntry* const link = &store.insert(source, target, ref.record);
  observers_.notify(Trigger::On::added, *ref.type, Cause::none, {&link, 1});
}

void ImmediateMutations::unrelate(Entity source, Entity target, const Type& type) {
  RelationEntry* const link = storage_.relations(type).find(source, target);
  if (link == nullptr) return;
  digest_removal(source, &type, target);
  links_.assign(1, link);
  remove_links(type);
}

bool ImmediateMutations::is_first_observed_ref(std::span<const ComponentRef> refs,
                                               const ComponentRef& ref) const {
  return observers_.any(Trigger::On::added, ref.type) && !undo_log_.recording &&
         is_first_of_its_type(refs, ref);
}

void ImmediateMutations::select_entities(std::span<const Entity> entities, const Type& type,
                                         bool holding) {
  const std::size_t first = selected_.size();
  for (const Entity entity : entities) {
    if (entity_has(storage_, type, entity) == holding && storage_.entities.mark(entity)) {
      selected_.push_back(entity);
    }
  }
  for (const Entity entity : std::span(selected_).subspan(first)) storage_.entities.unmark(entity);
}

void ImmediateMutations::remove_links(const Type& type) {
  RelationStore& store = storage_.relations(type);
  if (undo_log_.recording) {
    for (RelationEntry* link : links_) undo_log_.unlink(store, *link, Cause::removed);
    return;
  }
  observers_.notify(Trigger::On::removed, type, Cause::removed, links_);
  for (RelationEntry* link : links_) store.erase(*link);
}

}  // namespace orrery::detail
