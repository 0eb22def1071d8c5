#include "storage/tables.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "schema/component_ref_fields.hpp"
#include "schema/kinds.hpp"
#include "storage/write_digest.hpp"

namespace orrery::detail {
namespace {

/// The list of planned moves is kept short enough to stay in the cache from one column to the next.
constexpr std::size_t max_planned_moves = 512;

/// Writes a record to one row of a component that is stored by field. Returns whether any bit
/// changed.
[[gnu::flatten]] bool store_fields(RowRange row, const Type& type, const std::byte* record) {
  const std::size_t capacity = row.chunk->capacity;
  std::byte* const columns = row.chunk->columns(type);
  bool changed = false;
  for (const FieldLayout& field : type.layout().fields()) {
    visit_width(field.bytes, [&]<class Bits>(Tag<Bits>) {
      Bits& cell =
          reinterpret_cast<Bits*>(column_at(columns, capacity, field.column_offset))[row.row];
      const auto value = load<Bits>(field.address_in(record));
      changed |= std::exchange(cell, value) != value;
    });
  }
  return changed;
}

void digest_set(RowRange row, const Type& type) {
  if (current_write_digest == nullptr) return;
  current_write_digest->add(WriteDigest::Op::set, row.chunk->entities()[row.row].id(), &type,
                            digest_rows(row, type));
}

/// Writes the values of `ref`, starting at its row `first`, to the rows of `range`.
void scatter(RowRange range, const ComponentRef& ref, std::size_t first) {
  const Type& type = *ref.type;
  const Layout& layout = type.layout();
  if (ref.patch != nullptr) {
    for (const Patch::Entry& entry : ref.patch->entries()) {
      const FieldLayout& field = layout.fields()[entry.field];
      const ColumnView to = range.chunk->cells(type, field, range.row);
      const ColumnView from = values_of(entry, first);
      if (!owns_memory(field.type)) copy_cells(field.bytes, to, from, range.count);
      for (std::size_t row = 0; owns_memory(field.type) && row < range.count; ++row) {
        field.write(to[row], from[row]);
      }
    }
  } else if (layout.is_whole()) {
    for (std::size_t row = 0; row < range.count; ++row) {
      std::byte* const record = range.chunk->record(type, range.row + row);
      layout.destroy(record);
      layout.copy(record, record_of(ref, first + row));
    }
  } else if (range.count == 1) {
    store_fields(range, type, record_of(ref, first));
  } else {
    for (const FieldLayout& field : layout.fields()) {
      auto* const from = const_cast<std::byte*>(field.address_in(record_of(ref, first)));
      copy_cells(field.bytes, range.chunk->cells(type, field, range.row), {from, ref.stride},
                 range.count);
    }
  }
}

void scatter_defaults(RowRange range, const Type& type) {
  scatter(range, ref_to_record(type, type.layout().defaults()), 0);
}

}  // namespace

template <class Populate>
void Tables::add_rows(std::size_t count, std::span<const ComponentRef> refs, Populate populate) {
  Archetype& archetype = archetypes_.with(nullptr, refs);
  for (std::size_t done = 0; done < count;) {
    const RowRange range = archetype.append(count - done, clock_.now());
    Entity* const column = range.chunk->entities();
    for (std::uint32_t i = 0; i < range.count; ++i) {
      column[range.row + i] = populate(done + i, *range.chunk, range.row + i);
    }
    fill(range, refs, done);
    if (current_write_digest != nullptr) current_write_digest->add_spawns(range);
    done += range.count;
  }
}

void Tables::insert(std::span<const Entity> entities, std::span<const ComponentRef> refs) {
  add_rows(entities.size(), refs, [&](std::size_t i, const Chunk& chunk, std::uint32_t row) {
    entities_.place(entities[i], chunk, row);
    return entities[i];
  });
}

void Tables::insert_new(std::span<Entity> entities, std::span<const ComponentRef> refs) {
  add_rows(entities.size(), refs, [&](std::size_t i, const Chunk& chunk, std::uint32_t row) {
    return entities[i] = entities_.spawn_at(chunk, row);
  });
}

void Tables::fill(RowRange rows, std::span<const ComponentRef> refs, std::size_t first) {
  for (const ComponentRef& ref : refs) {
    if (ref.patch != nullptr && is_table(*ref.type)) scatter_defaults(rows, *ref.type);
  }
  for (const ComponentRef& ref : refs) {
    if (is_table(*ref.type)) scatter(rows, ref, first);
  }
}

void Tables::add_components(std::span<const Entity> entities, std::span<const ComponentRef> refs) {
  move_rows(entities, [&](Archetype& from) { return &archetypes_.with(&from, refs); });
}

void Tables::remove_component(std::span<const Entity> entities, const Type& type) {
  move_rows(entities, [&](Archetype& from) { return &archetypes_.without(from, type); });
}

void Tables::erase(std::span<const Entity> entities) {
  for (const Entity entity : entities) vacate(entities_.find(entity));
  fill_holes();
}

void Tables::reopen(RowRange row) {
  Archetype& archetype = *row.chunk->archetype;
  const RowRange end = archetype.append(1, clock_.now());
  if (end.chunk == row.chunk && end.row == row.row) return;
  copy_row(row.chunk->entities()[row.row], *row.chunk, row.row, *end.chunk, end.row,
           archetype.own_copier());
}

void Tables::insert_at(Entity entity, RowRange row) {
  reopen(row);
  row.chunk->entities()[row.row] = entity;
  entities_.place(entity, *row.chunk, row.row);
}

void Tables::move_back(Entity entity, RowRange row) {
  const RowRange last = entities_.find(entity);
  Archetype& from = *last.chunk->archetype;
  reopen(row);
  copy_row(entity, *last.chunk, last.row, *row.chunk, row.row,
           from.copier_to(*row.chunk->archetype));
  erase_one(last, from);
}

void Tables::initialize(RowRange row, const ComponentRef& ref) {
  scatter(row, ref, 0);
  digest_set(row, *ref.type);
}

void Tables::overwrite(RowRange row, const ComponentRef& ref, std::size_t ref_row) {
  const Type& type = *ref.type;
  bool changed = false;
  if (type.layout().is_whole()) {
    changed = assign_to_record(row.chunk->record(type, row.row), ref, ref_row);
  } else if (ref.patch == nullptr) {
    changed = store_fields(row, type, record_of(ref, ref_row));
  } else {
    changed = assign_patch(*ref.patch, ref_row, [&](const FieldLayout& field) {
      return row.chunk->cell(type, field, row.row);
    });
  }
  if (changed && !row.chunk->change_ticks.empty()) mark_changed(row, type);
  digest_set(row, type);
}

void Tables::mark_changed(RowRange rows, const Type& type) {
  if (ChangeTicks* change_ticks =
          rows.chunk->change_ticks_of({&type, TrackedChange::Kind::changes})) {
    change_ticks->mark(rows.row, rows.count, clock_.now());
  }
}

template <class Destination>
void Tables::move_rows(std::span<const Entity> entities, Destination destination_of) {
  Archetype* source = nullptr;
  Archetype* destination = nullptr;
  for (const Entity entity : entities) {
    const RowRange from = entities_.find(entity);
    if (from.chunk->archetype != source) {
      apply_moves();
      source = from.chunk->archetype;
      destination = destination_of(*source);
    }
    if (destination == source) continue;
    const RowRange to = destination->append(1, clock_.now());
    vacate(from);
    to.chunk->entities()[to.row] = entity;
    plan_move(from, to);
  }
  apply_moves();
  fill_holes();
}

void Tables::plan_move(RowRange from, RowRange to) {
  entities_.move(to.chunk->entities()[to.row], *to.chunk, to.row);
  if (!moves_.empty()) {
    Move& last = moves_.back();
    if (last.from.chunk == from.chunk && last.from.row + last.from.count == from.row &&
        last.to == to.chunk && last.to_row + last.from.count == to.row) {
      ++last.from.count;
      return;
    }
  }
  if (moves_.size() == max_planned_moves) apply_moves();
  moves_.push_back({from, to.chunk, to.row});
}

void Tables::apply_moves() {
  if (moves_.empty()) return;
  Archetype& source = *moves_[0].from.chunk->archetype;
  const Archetype& destination = *moves_[0].to->archetype;
  // A copier has less to set up than a pass for each column.
  const bool by_copier = moves_.size() == 1 && moves_[0].from.count == 1;
  if (by_copier) {
    const auto [from, to, to_row] = moves_[0];
    source.copier_to(destination).copy(*from.chunk, from.row, *to, to_row);
  }
  for (const Type* type : destination.types()) {
    if (!source.has(*type)) {
      for (const Move& move : moves_) {
        scatter_defaults({move.to, move.to_row, move.from.count}, *type);
      }
      continue;
    }
    if (by_copier) continue;
    if (type->layout().is_whole()) {
      const ByteRange column = type->layout().columns()[0];
      for (const auto& [from, to, to_row] : moves_) {
        move_column(type->layout(), to->column(*type, column, to_row),
                    from.chunk->column(*type, column, from.row), from.count);
      }
      continue;
    }
    for (const FieldLayout& field : type->layout().fields()) {
      visit_width(field.bytes, [&]<class Bits>(Tag<Bits>) {
        for (const Move& move : moves_) {
          std::byte* const to = move.to->cell(*type, field, move.to_row);
          const std::byte* const from = move.from.chunk->cell(*type, field, move.from.row);
          if (move.from.count == 1) {
            std::memcpy(to, from, sizeof(Bits));
          } else {
            std::memcpy(to, from, sizeof(Bits) * move.from.count);
          }
        }
      });
    }
  }
  if (destination.tracked()) {
    for (const auto& [from, to, to_row] : moves_)
      copy_change_ticks(*from.chunk, from.row, *to, to_row, from.count);
  }
  moves_.clear();
}

void Tables::copy_change_ticks(const Chunk& from, std::uint32_t from_row, const Chunk& to,
                               std::uint32_t to_row, std::uint32_t count) {
  for (const TrackedChange change : to.archetype->tracked_changes()) {
    const ChangeTicks* const old_change_ticks = from.change_ticks_of(change);
    ChangeTicks& change_ticks = *to.change_ticks_of(change);
    for (std::uint32_t i = 0; old_change_ticks != nullptr && i < count; ++i) {
      change_ticks.set(to_row + i, old_change_ticks->rows[from_row + i]);
    }
  }
}

// Each hole is filled with its archetype's last row. Holes at the end are dropped first, so that no
// row is moved only to be erased.
void Tables::fill_holes() {
  for (std::size_t i = 0; i < holes_.size(); ++i) {
    const RowRange hole = holes_[i];
    Archetype& archetype = *hole.chunk->archetype;
    while (hole.row < hole.chunk->size) {
      const RowRange last = archetype.last_row();
      const Entity entity = last.chunk->entities()[last.row];
      archetype.pop_row();
      if (!entity) continue;
      hole.chunk->entities()[hole.row] = entity;
      plan_move(last, hole);
      break;
    }
    if (i + 1 == holes_.size() || holes_[i + 1].chunk->archetype != &archetype) {
      apply_moves();
      archetype.trim();
    }
  }
  holes_.clear();
}

}  // namespace orrery::detail
