// Visits the handles that values hold. `visit(Entity&)` returns whether it changed the handle.
// Changes to stored values and to emitted events go into the checksum.
#pragma once

#include "schema/digest.hpp"
#include "schema/entities_in.hpp"
#include "world/world_core.hpp"

namespace orrery::detail {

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
void visit_entity_columns(Storage& storage, const Type& type, Visit& visit) {
  for (const auto& archetype : storage.archetypes.all()) {
    if (!archetype->has(type)) continue;
    for (const auto& chunk : archetype->chunks()) {
      for (const FieldLayout& field : type.layout().entity_fields()) {
        const ColumnView column = chunk->cells(type, field, 0);
        for (std::uint32_t row = 0; row < chunk->size; ++row) {
          if (!visit_entities(field, column[row], visit)) continue;
          storage.tables.mark_changed({chunk.get(), row}, type);
          storage.indexes.refresh(chunk->entities()[row], type);
          digest_change(type, chunk->entities()[row],
                        digest(field.key(), digest_column(field, column[row], 1)));
        }
      }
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
    storage.sparse(type).each([&](SparseEntry& entry) {
      if (!visit_entities(type, entry.record(), visit)) return;
      entry.changed = storage.clock.now();
      if (storage.entities.alive(entry.owner)) storage.indexes.refresh(entry.owner, type);
      digest_change(type, entry.owner, digest_fields(type, entry.record()));
    });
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
