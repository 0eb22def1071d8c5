#include "world/editor.hpp"

#include <algorithm>

#include "schema/parts.hpp"

namespace orrery::detail {

void Editor::spawn(std::span<const Entity> entities, std::span<const Part> parts) {
  storage_.tables.insert(entities, parts);
  finish_spawn(entities, parts);
}

void Editor::spawn_new(std::span<Entity> entities, std::span<const Part> parts) {
  storage_.tables.insert_new(entities, parts);
  finish_spawn(entities, parts);
}

void Editor::finish_spawn(std::span<const Entity> entities, std::span<const Part> parts) {
  for (const Part& part : parts) {
    if (!is_sparse(*part.type)) continue;
    for (std::size_t row = 0; row < entities.size(); ++row) {
      storage_.write(entities[row], part, row);
    }
  }
  if (observers_.any(Trigger::On::spawned)) {
    observers_.notify({.on = Trigger::On::spawned, .entities = entities});
  }
  for (const Part& part : parts) {
    if (!first_observed(parts, part)) continue;
    observers_.notify({.on = Trigger::On::added, .type = part.type, .entities = entities});
  }
}

void Editor::set(std::span<const Entity> entities, std::span<const Part> parts,
                 std::size_t first_row) {
  picked_.clear();
  gains_.clear();
  for (const Part& part : parts) {
    if (!first_observed(parts, part)) continue;
    pick(entities, *part.type, false);
    gains_.push_back({part.type, picked_.size()});
  }

  storage_.tables.extend(entities, parts);
  for (const Part& part : parts) {
    // Overruled values are not written, or a change and its undoing would count as a change.
    const bool overruled = std::any_of(
        &part + 1, parts.data() + parts.size(),
        [&](const Part& later) { return later.type == part.type && later.patch == nullptr; });
    for (std::size_t row = 0; !overruled && row < entities.size(); ++row) {
      storage_.write(entities[row], part, first_row + row);
    }
  }

  std::size_t begin = 0;
  for (const auto [type, end] : gains_) {
    observers_.notify({.on = Trigger::On::added,
                       .type = type,
                       .entities = std::span(picked_).subspan(begin, end - begin)});
    begin = end;
  }
}

void Editor::remove(std::span<const Entity> entities, const Type& type) {
  picked_.clear();
  pick(entities, type, true);
  if (is_relation(type)) {
    links_.clear();
    for (const Entity source : picked_) {
      storage_.relations(type).each_of(source, Direction::outgoing,
                                       [&](RelationEntry& link) { links_.push_back(&link); });
    }
    return sever_links(type);
  }

  observers_.notify({Trigger::On::removed, &type, Cause::removed, picked_});
  if (is_table(type)) return storage_.tables.reduce(picked_, type);
  for (const Entity entity : picked_) storage_.remove_sparse(entity, type);
}

void Editor::relate(Entity source, Entity target, const Part& part) {
  RelationStore& store = storage_.relations(*part.type);
  if (RelationEntry* known = store.find(source, target)) {
    assign_to_record(known->record(), part);
    return;
  }
  RelationEntry* const link = &store.insert(source, target, part.record);
  observers_.notify(Trigger::On::added, *part.type, Cause::none, {&link, 1});
}

void Editor::unrelate(Entity source, Entity target, const Type& type) {
  RelationEntry* const link = storage_.relations(type).find(source, target);
  if (link == nullptr) return;
  links_.assign(1, link);
  sever_links(type);
}

bool Editor::first_observed(std::span<const Part> parts, const Part& part) const {
  return observers_.any(Trigger::On::added, part.type) &&
         &*std::ranges::find(parts, part.type, &Part::type) == &part;
}

void Editor::pick(std::span<const Entity> entities, const Type& type, bool holding) {
  const std::size_t first = picked_.size();
  for (const Entity entity : entities) {
    if (holds(storage_, type, entity) == holding && storage_.entities.mark(entity)) {
      picked_.push_back(entity);
    }
  }
  for (const Entity entity : std::span(picked_).subspan(first)) storage_.entities.unmark(entity);
}

void Editor::sever_links(const Type& type) {
  observers_.notify(Trigger::On::removed, type, Cause::removed, links_);
  for (RelationEntry* link : links_) storage_.relations(type).erase(*link);
}

}  // namespace orrery::detail
