#include "storage/tables.hpp"

#include <algorithm>
#include <cstring>

#include "schema/kinds.hpp"
#include "schema/parts.hpp"

namespace orrery::detail {
namespace {

/// So few that the plan stays in the cache from one column to the next.
constexpr std::size_t moves_at_once = 512;

/// Gives the rows of a run the part's values, from its `first` on.
void scatter(Run run, const Part& part, std::size_t first) {
  each_given_field(part, first,
                   [&](const FieldLayout& field, const std::byte* from, std::size_t stride) {
                     std::byte* const to = run.chunk->cell(*part.type, field, run.row);
                     visit_width(field.bytes, [&]<class Bits>(Tag<Bits>) {
                       Bits* const cells = reinterpret_cast<Bits*>(to);
                       const std::size_t count = run.count;
                       if (stride == 0)
                         return static_cast<void>(std::fill_n(cells, count, load<Bits>(from)));
                       if (stride == sizeof(Bits))
                         return static_cast<void>(std::memcpy(to, from, count * stride));
                       for (std::size_t i = 0; i < count; ++i)
                         cells[i] = load<Bits>(from + i * stride);
                     });
                   });
}

void scatter_defaults(Run run, const Type& type) {
  scatter(run, part_of_record(type, type.layout().defaults()), 0);
}

}  // namespace

template <class Populate>
void Tables::add_rows(std::size_t count, std::span<const Part> parts, Populate populate) {
  Archetype& archetype = archetypes_.with(nullptr, parts);
  for (std::size_t done = 0; done < count;) {
    const Run run = archetype.append(count - done, clock_.now());
    Entity* const column = run.chunk->entities();
    for (std::uint32_t i = 0; i < run.count; ++i) {
      column[run.row + i] = populate(done + i, *run.chunk, run.row + i);
    }
    fill(run, parts, done);
    done += run.count;
  }
}

void Tables::insert(std::span<const Entity> entities, std::span<const Part> parts) {
  add_rows(entities.size(), parts, [&](std::size_t i, const Chunk& chunk, std::uint32_t row) {
    entities_.place(entities[i], chunk, row);
    return entities[i];
  });
}

void Tables::insert_new(std::span<Entity> entities, std::span<const Part> parts) {
  add_rows(entities.size(), parts, [&](std::size_t i, const Chunk& chunk, std::uint32_t row) {
    return entities[i] = entities_.spawn_at(chunk, row);
  });
}

void Tables::fill(Run rows, std::span<const Part> parts, std::size_t first) {
  for (const Part& part : parts) {
    if (part.patch != nullptr && is_table(*part.type)) scatter_defaults(rows, *part.type);
  }
  for (const Part& part : parts) {
    if (is_table(*part.type)) scatter(rows, part, first);
  }
}

void Tables::extend(std::span<const Entity> entities, std::span<const Part> parts) {
  migrate(entities, [&](Archetype& from) { return &archetypes_.with(&from, parts); });
}

void Tables::reduce(std::span<const Entity> entities, const Type& type) {
  migrate(entities, [&](Archetype& from) { return &archetypes_.without(from, type); });
}

void Tables::erase(std::span<const Entity> entities) {
  for (const Entity entity : entities) leave(entities_.find(entity));
  fill_holes();
}

void Tables::overwrite(Run row, const Part& part, std::size_t part_row) {
  const bool changed = assign_given(part, part_row, [&](const FieldLayout& field) {
    return row.chunk->cell(*part.type, field, row.row);
  });
  if (changed) mark_changed(row, *part.type);
}

void Tables::mark_changed(Run rows, const Type& type) {
  if (Stamps* stamps = rows.chunk->stamps_of({&type, Track::Of::changes})) {
    stamps->mark(rows.row, rows.count, clock_.now());
  }
}

template <class Route>
void Tables::migrate(std::span<const Entity> entities, Route route) {
  Archetype* source = nullptr;
  Archetype* destination = nullptr;
  for (const Entity entity : entities) {
    const Run from = entities_.find(entity);
    if (from.chunk->archetype != source) {
      carry_out_moves();
      source = from.chunk->archetype;
      destination = route(*source);
    }
    if (destination == source) continue;
    const Run to = destination->append(1, clock_.now());
    leave(from);
    to.chunk->entities()[to.row] = entity;
    plan(from, to);
  }
  carry_out_moves();
  fill_holes();
}

void Tables::plan(Run from, Run to) {
  entities_.move(to.chunk->entities()[to.row], *to.chunk, to.row);
  if (!moves_.empty()) {
    Move& last = moves_.back();
    if (last.from.chunk == from.chunk && last.from.row + last.from.count == from.row &&
        last.to == to.chunk && last.to_row + last.from.count == to.row) {
      ++last.from.count;
      return;
    }
  }
  if (moves_.size() == moves_at_once) carry_out_moves();
  moves_.push_back({from, to.chunk, to.row});
}

void Tables::carry_out_moves() {
  if (moves_.empty()) return;
  const Archetype& source = *moves_[0].from.chunk->archetype;
  const Archetype& destination = *moves_[0].to->archetype;
  for (const Type* type : destination.types()) {
    if (!source.has(*type)) {
      for (const Move& move : moves_) {
        scatter_defaults({move.to, move.to_row, move.from.count}, *type);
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
      carry_stamps(*from.chunk, from.row, *to, to_row, from.count);
  }
  moves_.clear();
}

void Tables::carry_stamps(const Chunk& from, std::uint32_t from_row, const Chunk& to,
                          std::uint32_t to_row, std::uint32_t count) {
  for (const Track track : to.archetype->tracks()) {
    const Stamps* const old_stamps = from.stamps_of(track);
    Stamps& stamps = *to.stamps_of(track);
    for (std::uint32_t i = 0; old_stamps != nullptr && i < count; ++i) {
      const std::uint32_t stamp = stamps.rows[to_row + i] = old_stamps->rows[from_row + i];
      stamps.newest = std::max(stamps.newest, stamp);
    }
  }
}

// Each hole takes its archetype's last row. Holes at the end are dropped first, so that no row is
// moved only to be erased.
void Tables::fill_holes() {
  for (std::size_t i = 0; i < holes_.size(); ++i) {
    const Run hole = holes_[i];
    Archetype& archetype = *hole.chunk->archetype;
    while (hole.row < hole.chunk->size) {
      const Run last = archetype.last_row();
      const Entity entity = last.chunk->entities()[last.row];
      archetype.pop_row();
      if (!entity) continue;
      hole.chunk->entities()[hole.row] = entity;
      plan(last, hole);
      break;
    }
    if (i + 1 == holes_.size() || holes_[i + 1].chunk->archetype != &archetype) {
      carry_out_moves();
      archetype.free_empty_chunks();
    }
  }
  holes_.clear();
}

}  // namespace orrery::detail
