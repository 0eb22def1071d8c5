#include "storage/undo_log.hpp"

#include <algorithm>
#include <ranges>

#include "schema/component_ref_fields.hpp"

namespace orrery::detail {
namespace {

void move_record_back(const Type& type, void* original, void* copy) {
  type.layout().destroy(original);
  type.layout().move(original, copy);
  type.layout().destroy(copy);
}

/// Returns null if the change is not tracked.
std::uint32_t* change_tick_at(RowRange row, const Type& type, TrackedChange::Kind kind) {
  ChangeTicks* const ticks = row.chunk->change_ticks_of({&type, kind});
  return ticks == nullptr ? nullptr : &ticks->rows[row.row];
}

}  // namespace

void* UndoLog::copy_record(const Type& type, const void* record) {
  const Layout& layout = type.layout();
  void* const copy = arena_.allocate(layout.size(), layout.alignment());
  layout.copy(copy, record);
  owns_memory_ = owns_memory_ || layout.owns_memory();
  return copy;
}

void UndoLog::save(Entity entity, const Type& type) {
  if (is_sparse(type)) {
    SparseEntry& entry = *storage_.sparse(type).find(entity);
    steps_.emplace_back(
        Saved{entity, &type, copy_record(type, entry.record()), entry.changed, entry.added});
    return;
  }
  const RowRange row = storage_.entities.find(entity);
  const auto tick_of = [&](TrackedChange::Kind kind) {
    const std::uint32_t* const tick = change_tick_at(row, type, kind);
    return tick == nullptr ? 0 : *tick;
  };
  save_newest(*row.chunk);
  steps_.emplace_back(
      Saved{entity, &type,
            type.layout().is_whole() ? copy_record(type, row.chunk->record(type, row.row))
                                     : copy_fields(type, row),
            tick_of(TrackedChange::Kind::changes), tick_of(TrackedChange::Kind::additions)});
}

void UndoLog::save_record(const Type& type, void* original) {
  steps_.emplace_back(SavedRecord{&type, original, copy_record(type, original)});
}

void UndoLog::save_resource(const Type& type) {
  if (std::ranges::count(saved_resources_, &type) != 0) return;
  save_record(type, storage_.resource(type));
  saved_resources_.push_back(&type);
}

void UndoLog::save_newest(const Chunk& chunk) {
  for (const auto& ticks : chunk.change_ticks) newest_ticks_.emplace_back(&*ticks, ticks->newest());
}

void UndoLog::save_newest(const Archetype& archetype) {
  if (!archetype.chunks().empty()) save_newest(*archetype.chunks().back());
}

void UndoLog::begin_structural_change() {
  if (!archetype_count_) archetype_count_ = storage_.archetypes.all().size();
}

void UndoLog::note_move(Entity entity, RowRange row, const Archetype& destination) {
  save_newest(*row.chunk);
  save_newest(*row.chunk->archetype);
  save_newest(destination);
  steps_.emplace_back(Moved{entity, row});
}

void UndoLog::add_sparse(Entity entity, const Type& type) {
  storage_.sparse(type).insert(entity, storage_.clock.now());
  steps_.emplace_back(Added{entity, &type});
}

void UndoLog::prepare_set(Entity entity, std::span<const ComponentRef> refs) {
  bool moves = false;
  for (const ComponentRef& ref : refs) {
    if (!is_first_of_its_type(refs, ref)) continue;
    if (entity_has(storage_, *ref.type, entity)) {
      save(entity, *ref.type);
      continue;
    }
    begin_structural_change();
    if (is_sparse(*ref.type)) {
      add_sparse(entity, *ref.type);
    } else {
      steps_.emplace_back(Added{entity, ref.type});
      moves = true;
    }
  }
  if (!moves) return;
  const RowRange row = storage_.entities.find(entity);
  note_move(entity, row, storage_.archetypes.with(row.chunk->archetype, refs));
  storage_.tables.add_components({&entity, 1}, refs);
}

Entity UndoLog::reserve() {
  const bool new_slot = storage_.entities.free_slots().empty();
  const Entity entity = storage_.entities.reserve();
  steps_.emplace_back(Reserved{entity, new_slot});
  return entity;
}

void UndoLog::hide(Entity entity) {
  while (TimerEntry* const timer = storage_.timers.next_owned(entity)) cancel_timer(*timer);
  storage_.entities.hide(entity);
  storage_.indexes.refresh(entity);
}

void UndoLog::abandon(Entity entity) {
  begin_structural_change();
  steps_.emplace_back(Abandoned{entity});
  hide(entity);
}

void UndoLog::revive(Entity entity) {
  storage_.entities.unhide(entity);
  steps_.emplace_back(Revived{entity});
}

void UndoLog::spawn(std::span<const Entity> entities, std::span<const ComponentRef> refs) {
  begin_structural_change();
  save_newest(storage_.archetypes.with(nullptr, refs));
  storage_.tables.insert(entities, refs);
  for (const Entity entity : entities) steps_.emplace_back(Spawned{entity});
  for (const ComponentRef& ref : refs) {
    if (!is_first_of_its_type(refs, ref)) continue;
    for (const Entity entity : entities) {
      if (is_sparse(*ref.type)) {
        add_sparse(entity, *ref.type);
      } else {
        steps_.emplace_back(Added{entity, ref.type});
      }
    }
  }
}

void UndoLog::despawn(Entity entity) {
  begin_structural_change();
  const RowRange row = storage_.entities.find(entity);
  Archetype& archetype = *row.chunk->archetype;
  for (const Type* type : archetype.types()) save(entity, *type);
  save_newest(archetype);
  steps_.emplace_back(Despawned{entity, row});
  storage_.tables.erase_one(row, archetype);
  hide(entity);
}

void UndoLog::remove(Entity entity, const Type& type) {
  begin_structural_change();
  if (is_sparse(type)) {
    SparseEntry& entry = *storage_.sparse(type).find(entity);
    steps_.emplace_back(Removed{entity, &type, entry.record(), entry.changed, entry.added});
    return storage_.sparse(type).unlink(entry);
  }
  save(entity, type);
  const Saved saved = std::get<Saved>(steps_.back());
  steps_.emplace_back(Removed{entity, &type, saved.record, saved.changed, saved.added});
  const RowRange row = storage_.entities.find(entity);
  note_move(entity, row, storage_.archetypes.without(*row.chunk->archetype, type));
  storage_.tables.remove_component({&entity, 1}, type);
}

void UndoLog::link(RelationStore& store, Entity source, Entity target, const void* record) {
  begin_structural_change();
  steps_.emplace_back(Linked{&store, &store.insert(source, target, record)});
}

void UndoLog::unlink(RelationStore& store, RelationEntry& link, Cause cause) {
  begin_structural_change();
  steps_.emplace_back(Unlinked{&store, &link, cause});
  store.unlink(link);
}

void UndoLog::cancel_timer(TimerEntry& timer) {
  steps_.emplace_back(TimerCancelled{&timer});
  owns_memory_ = true;
  storage_.timers.unlink(timer);
}

void UndoLog::roll_back() {
  for (std::size_t i = steps_.size(); i-- > 0;) {
    std::visit([this](const auto& step) { this->undo(step); }, steps_[i]);
  }
  for (std::size_t i = newest_ticks_.size(); i-- > 0;) {
    newest_ticks_[i].first->restore_newest(newest_ticks_[i].second);
  }
  if (storage_.indexes.covers_any()) refresh_indexes();
  if (archetype_count_) storage_.archetypes.unlist_from(*archetype_count_);
  clear();
}

void UndoLog::refresh_indexes() {
  const auto refresh = [this](const auto& step) {
    if constexpr (requires { storage_.indexes.refresh(step.entity, *step.type); }) {
      storage_.indexes.refresh(step.entity, *step.type);
    } else if constexpr (requires { step.entity; }) {
      storage_.indexes.refresh(step.entity);
    }
  };
  for (const Step& step : steps_) std::visit(refresh, step);
}

void UndoLog::undo(const Reserved& step) {
  step.new_slot ? storage_.entities.drop_last_slot() : storage_.entities.unreserve(step.entity);
}

void UndoLog::undo(const Spawned& step) {
  const RowRange row = storage_.entities.find(step.entity);
  storage_.tables.erase_one(row, *row.chunk->archetype);
  storage_.entities.unplace(step.entity);
}

void UndoLog::undo(const Abandoned& step) { storage_.entities.unhide(step.entity); }
void UndoLog::undo(const Revived& step) { storage_.entities.hide(step.entity); }

void UndoLog::undo(const Despawned& step) {
  storage_.entities.unhide(step.entity);
  storage_.tables.insert_at(step.entity, step.row);
}

void UndoLog::undo(const Moved& step) { storage_.tables.move_back(step.entity, step.row); }

void UndoLog::undo(const Saved& step) {
  const Type& type = *step.type;
  const RowRange row = storage_.entities.find(step.entity);
  if (is_sparse(type)) {
    move_record_back(type, storage_.sparse(type).find(step.entity)->record(), step.record);
  } else if (type.layout().is_whole()) {
    move_record_back(type, row.chunk->record(type, row.row), step.record);
  } else {
    const ComponentRef ref = ref_to_record(type, step.record);
    Tables::fill(row, {&ref, 1}, 0);
  }
  restore_change_ticks(step);
}

void UndoLog::restore_change_ticks(const Saved& step) {
  const Type& type = *step.type;
  if (is_sparse(type)) {
    SparseEntry& entry = *storage_.sparse(type).find(step.entity);
    entry.changed = step.changed;
    entry.added = step.added;
    return;
  }
  const RowRange row = storage_.entities.find(step.entity);
  for (const auto& [kind, saved] : {std::pair(TrackedChange::Kind::changes, step.changed),
                                    std::pair(TrackedChange::Kind::additions, step.added)}) {
    std::uint32_t* const tick = change_tick_at(row, type, kind);
    if (tick != nullptr && saved != 0) *tick = saved;
  }
}

void UndoLog::undo(const SavedRecord& step) {
  move_record_back(*step.type, step.original, step.record);
}

void UndoLog::undo(const Added& step) {
  if (!is_sparse(*step.type)) return;
  SparseStore& store = storage_.sparse(*step.type);
  store.erase(*store.find(step.entity));
}

void UndoLog::undo(const Removed& step) {
  if (is_sparse(*step.type)) storage_.sparse(*step.type).link(SparseEntry::of(step.record));
}

void UndoLog::undo(const Linked& step) { step.store->erase(*step.link); }
void UndoLog::undo(const Unlinked& step) { step.store->link(*step.link); }

void UndoLog::undo(const TimerSet& step) {
  storage_.timers.erase(*step.timer);
  --storage_.timers.last_id;
}

void UndoLog::undo(const TimerCancelled& step) { storage_.timers.link(*step.timer); }

void UndoLog::release_steps() {
  for (const Step& step : steps_) {
    if (const auto* saved = std::get_if<Saved>(&step)) {
      saved->type->layout().destroy(saved->record);
    } else if (const auto* record = std::get_if<SavedRecord>(&step)) {
      record->type->layout().destroy(record->record);
    } else if (const auto* despawned = std::get_if<Despawned>(&step)) {
      storage_.release_hidden(despawned->entity);
    } else if (const auto* abandoned = std::get_if<Abandoned>(&step)) {
      storage_.release_hidden(abandoned->entity);
    } else if (const auto* removed = std::get_if<Removed>(&step)) {
      if (is_sparse(*removed->type)) {
        storage_.sparse(*removed->type).destroy(SparseEntry::of(removed->record));
      }
    } else if (const auto* unlinked = std::get_if<Unlinked>(&step)) {
      unlinked->store->destroy(*unlinked->link);
    } else if (const auto* cancelled = std::get_if<TimerCancelled>(&step)) {
      storage_.timers.destroy(*cancelled->timer);
    }
  }
}

}  // namespace orrery::detail
