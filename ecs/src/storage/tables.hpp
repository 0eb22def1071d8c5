// Puts rows into archetypes, moves them between them, and takes them out. A batch is planned first,
// on the entity column alone, and then carried out a column at a time.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "storage/archetype_graph.hpp"
#include "storage/entity_index.hpp"

namespace orrery::detail {

/// Each call heeds only the table components among the parts that it is given.
class Tables {
 public:
  Tables(ArchetypeGraph& archetypes, EntityIndex& entities, const ChangeClock& clock)
      : archetypes_(archetypes), entities_(entities), clock_(clock) {}

  /// Brings reserved entities to life.
  void insert(std::span<const Entity> entities, std::span<const ComponentRef> refs);
  /// The same for entities that are yet to be given slots, whose handles it fills in.
  void insert_new(std::span<Entity> entities, std::span<const ComponentRef> refs);
  /// Gives new rows the parts' values from `first` on, and defaults for what patches leave out.
  static void fill(RowRange rows, std::span<const ComponentRef> refs, std::size_t first);
  /// Gives live entities the components that they lack, with their defaults.
  void add_components(std::span<const Entity> entities, std::span<const ComponentRef> refs);
  void remove_component(std::span<const Entity> entities, const Type& type);
  /// The entities are alive, and none comes twice. Their slots are left to the caller.
  void erase(std::span<const Entity> entities);

  /// The same in two steps: each row is left, and then all the holes are filled.
  void vacate(RowRange row) {
    row.chunk->entities()[row.row] = Entity{};
    holes_.push_back(row);
  }
  void fill_holes();

  // For one row, with the same result as a batch of one.

  /// Gives the entity a row in another archetype, with the cells that the two share.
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
    if (archetype.pop_row()) archetype.free_empty_chunks();
  }

  /// Writes the part's `part_row` over a component that the row has.
  void overwrite(RowRange row, const ComponentRef& ref, std::size_t ref_row);
  void mark_changed(RowRange rows, const Type& type);

 private:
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
  void plan_move(RowRange from, RowRange to);
  void apply_moves();
  static void copy_change_ticks(const Chunk& from, std::uint32_t from_row, const Chunk& to,
                                std::uint32_t to_row, std::uint32_t count);

  ArchetypeGraph& archetypes_;
  EntityIndex& entities_;
  const ChangeClock& clock_;
  /// All from one archetype, and all to one.
  std::vector<Move> moves_;
  /// Rows that were left. Their entity is nobody.
  std::vector<RowRange> holes_;
};

}  // namespace orrery::detail
