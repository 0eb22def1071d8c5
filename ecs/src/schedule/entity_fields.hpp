// Visits the handles that values hold. `visit(Entity&)` returns whether it changed the handle.
// Changes to stored values and to emitted events go into the checksum. A handle that is no
// placeholder may be skipped.
#pragma once

#include "schema/digest.hpp"
#include "schema/entities_in.hpp"
#include "world/world_core.hpp"

namespace orrery::detail {

/// Returns a row in [row, end) before which no cell holds a placeholder, or `end`.
inline std::uint32_t skip_real_handles(const FieldLayout& field, ColumnView column,
                                       std::uint32_t row, std::uint32_t end) {
  if (field.type != FieldType::entity) return row;
  constexpr std::uint32_t block = 32;
  for (; row < end; ++row) {
    // Whole blocks are tested without a branch, which vectorises.
    for (; column.stride == sizeof(Entity) && row % block == 0 && end - row > block; row += block) {
      std::uint64_t bits = 0;
      for (const Entity entity : std::span(&column.at<Entity>(row), block)) bits |= entity.id();
      if (may_be_placeholder(Entity(bits))) break;
    }
    if (may_be_placeholder(column.at<Entity>(row))) break;
  }
  return row;
}

template <class Visit>
void visit_entity_fields(CommandBuffer& buffer, Visit& visit) {
  for (Command& command : buffer.commands()) {
    if (command.op == Command::Op::dropped) continue;
    visit(command.entity);
    visit(command.target);
    for (const ComponentRef& ref : buffer.refs(command)) {
      if (ref.record != nullptr) visit_entities(*ref.type, const_cast<void*>(ref.record), visit);
    }
  }
}

template <class Visit>
void visit_entity_fields(Storage& storage, const Type& type, SparseEntry& entry, Visit& visit) {
  if (!visit_entities(type, entry.record(), visit)) return;
  storage.mark_changed(storage.sparse(type), entry);
  if (storage.entities.alive(entry.owner)) storage.indexes.refresh(entry.owner, type);
  digest_change(type, entry.owner, digest_fields(type, entry.record()));
}

/// Visits a table or sparse component in those of the rows [begin, end) that have it.
template <class Visit>
void visit_entity_fields(Storage& storage, const Type& type, const Chunk& chunk,
                         std::uint32_t begin, std::uint32_t end, Visit& visit) {
  for (std::uint32_t row = begin; is_sparse(type) && row < end; ++row) {
    SparseEntry* const entry = storage.sparse(type).find(chunk.entities()[row]);
    if (entry != nullptr) visit_entity_fields(storage, type, *entry, visit);
  }
  if (chunk.columns(type) == nullptr) return;
  for (const FieldLayout& field : type.layout().entity_fields()) {
    const ColumnView column = chunk.cells(type, field, 0);
    for (std::uint32_t row = begin; (row = skip_real_handles(field, column, row, end)) < end;
         ++row) {
      if (!visit_entities(field, column[row], visit)) continue;
      storage.mark_changed(chunk.entities()[row], type);
      storage.indexes.refresh(chunk.entities()[row], type);
      digest_change(type, chunk.entities()[row],
                    digest(field.key(), digest_column(field, column[row], 1)));
    }
  }
}

template <class Visit>
void visit_entity_columns(Storage& storage, const Type& type, Visit& visit) {
  for (const auto& archetype : storage.archetypes.all()) {
    if (!archetype->has(type)) continue;
    for (const auto& chunk : archetype->chunks()) {
      visit_entity_fields(storage, type, *chunk, 0, chunk->size, visit);
    }
  }
}

/// Visits what a writer of the type can change: its stored values, or an event's replies.
template <class Visit>
void visit_entity_fields(WorldCore& core, const Type& type, Visit& visit) {
  if (is_message(type)) {
    for (EventBatch::Tracked& tracked : core.events.of(type).tracked()) {
      if (tracked.reply) visit_entities(tracked.reply->type(), tracked.reply->record(), visit);
    }
    return;
  }
  if (type.layout().entity_fields().empty()) return;
  Storage& storage = core.storage;
  if (is_table(type)) visit_entity_columns(storage, type, visit);
  if (is_sparse(type)) {
    storage.sparse(type).each(
        [&](SparseEntry& entry) { visit_entity_fields(storage, type, entry, visit); });
  }
  if (is_relation(type)) {
    storage.relations(type).each([&](RelationEntry& link) {
      if (!visit_entities(type, link.record(), visit)) return;
      digest_change(type, link.source,
                    digest(link.target.id(), digest_fields(type, link.record())));
    });
  }
  if (is_resource(type)) visit_entities(type, storage.resource(type), visit);
}

/// Visits all that a system with World&, or an observer that it sets off, can change.
template <class Visit>
void visit_entity_fields(WorldCore& core, Visit& visit) {
  for (const Type* type : core.registry.types()) {
    visit_entity_fields(core, *type, visit);
    if (!is_message(*type)) continue;
    EventBatch& emitted = core.events.of(*type).writable();
    for (std::size_t i = 0; i < emitted.size(); ++i) {
      Entity& sender = emitted.origin(i).sender;
      const bool new_sender = visit(sender);
      if (!visit_entities(*type, emitted.record(i), visit) && !new_sender) continue;
      digest_change(*type, sender, digest(i, digest_fields(*type, emitted.record(i))));
    }
  }
  core.storage.timers.each([&](TimerEntry& timer) {
    if (!visit_entities(*timer.type, timer.record(), visit)) return;
    digest_change(*timer.type, timer.owner, digest_timer(timer));
  });
  visit_entity_fields(core.mutations.observer_queue().buffer, visit);
}

}  // namespace orrery::detail
