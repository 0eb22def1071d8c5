#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include "storage/archetype_graph.hpp"
#include "storage/entity_index.hpp"

namespace orrery::detail {

/// Inserts rows into archetypes, moves them between archetypes, and erases them. A batch is first
/// planned on the entity column alone, and then applied a column at a time. Every call ignores the
/// `refs` that are not table components.
class Tables {
 public:
  Tables(ArchetypeGraph& archetypes, EntityIndex& entities, const ChangeClock& clock)
      : archetypes_(archetypes), entities_(entities), clock_(clock) {}

  /// Gives reserved entities their rows, which makes them alive.
  void insert(std::span<const Entity> entities, std::span<const ComponentRef> refs);
  /// Inserts rows for new entities, and writes their handles to `entities`.
  void insert_new(std::span<Entity> entities, std::span<const ComponentRef> refs);
  /// Initialises new rows from `refs`, starting at their row `first`. Fields that a patch leaves
  /// out get their defaults.
  static void fill(RowRange rows, std::span<const ComponentRef> refs, std::size_t first);
  /// Adds the components that the live entities lack, with default values.
  void add_components(std::span<const Entity> entities, std::span<const ComponentRef> refs);
  void remove_component(std::span<const Entity> entities, const Type& type);
  /// Erases the rows of live, distinct entities. The caller frees their slots.
  void erase(std::span<const Entity> entities);

  /// Erases rows in two steps: `vacate` turns each row into a hole, and `fill_holes` then compacts
  /// the archetypes.
  void vacate(RowRange row) {
    row.chunk->entities()[row.row] = Entity{};
    holes_.push_back(row);
  }
  void fill_holes();

  /// Moves entities to another archetype, with the result of moving them one by one. It asks
  /// `next()` for each, and stops at one that cannot join those before it, such as one that is not
  /// in `from`. The first must be. Returns their new rows, where the caller writes the added
  /// components.
  template <class Next>
  RowRange move_in_turn(Archetype& from, Archetype& to, Next next);

  // The single-row operations, which have the same result as a batch of one.

  /// Appends a row for the entity to another archetype, and moves the components that both
  /// archetypes have. The caller erases the old row.
  [[gnu::always_inline]] RowRange copy_to_archetype(Entity entity, RowRange from,
                                                    Archetype& archetype, const RowCopier& copier) {
    const RowRange to = archetype.append(1, clock_.now());
    copy_row(entity, *from.chunk, from.row, *to.chunk, to.row, copier);
    return to;
  }
  [[gnu::always_inline]] void erase_one(RowRange hole, Archetype& archetype) {
    const RowRange last = archetype.last_row();
    if (last.row != hole.row || last.chunk != hole.chunk) {
      copy_row(last.chunk->entities()[last.row], *last.chunk, last.row, *hole.chunk, hole.row,
               archetype.own_copier());
    }
    if (archetype.pop_row()) archetype.trim();
  }

  // These two undo the latest change to the rows of their archetypes. The caller writes the
  // components that the row has lost.

  /// Gives a reserved entity the row that it was erased from.
  void insert_at(Entity entity, RowRange row);
  /// Returns an entity to the row that it moved from.
  void move_back(Entity entity, RowRange row);

  /// Writes a record to a component that the row has just gained.
  static void initialize(RowRange row, const ComponentRef& ref);
  /// Writes row `ref_row` of `ref` over a component that the row already has.
  void overwrite(RowRange row, const ComponentRef& ref, std::size_t ref_row);
  void mark_changed(RowRange rows, const Type& type);

 private:
  /// A planned copy of consecutive rows.
  struct Move {
    RowRange from;
    Chunk* to;
    std::uint32_t to_row;
  };

  template <class Populate>
  void add_rows(std::size_t count, std::span<const ComponentRef> refs, Populate populate);
  template <class Destination>
  void move_rows(std::span<const Entity> entities, Destination destination_of);
  [[gnu::always_inline]] void copy_row(Entity entity, const Chunk& from, std::uint32_t from_row,
                                       const Chunk& to, std::uint32_t to_row,
                                       const RowCopier& copier) {
    to.entities()[to_row] = entity;
    entities_.move(entity, to, to_row);
    copier.copy(from, from_row, to, to_row);
    if (!to.change_ticks.empty()) [[unlikely]] {
      copy_change_ticks(from, from_row, to, to_row, 1);
    }
  }
  /// Moves an entity's handle and change ticks from `hole` to `to`, and those at `last` to `hole`.
  [[gnu::always_inline]] void move_handles(Entity entity, RowRange hole, RowRange last,
                                           RowRange to) {
    // The filler comes first, because it may be the entity itself.
    const Entity filler = last.chunk->entities()[last.row];
    hole.chunk->entities()[hole.row] = filler;
    entities_.move_to_row_of(filler, entity);
    to.chunk->entities()[to.row] = entity;
    entities_.move(entity, *to.chunk, to.row);
    if (to.chunk->change_ticks.empty() && hole.chunk->change_ticks.empty()) [[likely]]
      return;
    copy_change_ticks(*hole.chunk, hole.row, *to.chunk, to.row, 1);
    copy_change_ticks(*last.chunk, last.row, *hole.chunk, hole.row, 1);
  }
  /// Frees a row that was erased and filled, by moving its present entity back to the end.
  void reopen(RowRange row);
  void plan_move(RowRange from, RowRange to);
  void apply_moves();
  static void copy_change_ticks(const Chunk& from, std::uint32_t from_row, const Chunk& to,
                                std::uint32_t to_row, std::uint32_t count);

  ArchetypeGraph& archetypes_;
  EntityIndex& entities_;
  const ChangeClock& clock_;
  /// The planned moves, which all have the same source archetype and the same destination
  /// archetype.
  std::vector<Move> moves_;
  /// The vacated rows, whose entity handles are null.
  std::vector<RowRange> holes_;
};

template <class Next>
RowRange Tables::move_in_turn(Archetype& from, Archetype& to, Next next) {
  const RowCopier& copier = from.copier_to(to);
  const RowRange last = from.last_row();
  const std::size_t limit = std::min(MovesInTurn::max_rows, std::size_t{last.row} + 1);
  std::array<MovesInTurn::Hole, MovesInTurn::max_rows> holes;
  MovesInTurn moves{.hole_capacity = 0, .last = last};
  std::uint32_t count = 0;
  for (; count < limit; ++count) {
    const Entity entity = next();
    const RowRange hole = entities_.find(entity);
    if (hole.chunk == nullptr || hole.chunk->archetype != &from) break;
    if (count != 0 && hole.chunk->capacity != moves.hole_capacity) break;
    // Only the first row may need memory, so that a failed allocation leaves no move half done.
    if (count != 0 && moves.to.chunk->size == moves.to.chunk->capacity) break;
    const RowRange row = to.append(1, clock_.now());
    if (count == 0) {
      moves.hole_capacity = hole.chunk->capacity;
      moves.to = row;
    }
    holes[count] = {hole.chunk->data, hole.row};
    move_handles(entity, hole, {last.chunk, last.row - count}, row);
  }
  moves.holes = {holes.data(), count};
  copier.apply(moves);
  if (from.pop_row(count)) from.trim();
  return {moves.to.chunk, moves.to.row, count};
}

}  // namespace orrery::detail
