// Puts rows into archetypes, moves them between them, and takes them out. A batch is planned first,
// on the entity column alone, and then carried out a column at a time.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "storage/archetypes.hpp"
#include "storage/entity_table.hpp"

namespace orrery::detail {

/// Each call heeds only the table components among the parts that it is given.
class Tables {
 public:
  Tables(Archetypes& archetypes, EntityTable& entities, const ChangeClock& clock)
      : archetypes_(archetypes), entities_(entities), clock_(clock) {}

  /// Brings reserved entities to life.
  void insert(std::span<const Entity> entities, std::span<const Part> parts);
  /// The same for entities that are yet to be given slots, whose handles it fills in.
  void insert_new(std::span<Entity> entities, std::span<const Part> parts);
  /// Gives new rows the parts' values from `first` on, and defaults for what patches leave out.
  static void fill(Run rows, std::span<const Part> parts, std::size_t first);
  /// Gives live entities the components that they lack, with their defaults.
  void extend(std::span<const Entity> entities, std::span<const Part> parts);
  void reduce(std::span<const Entity> entities, const Type& type);
  /// The entities are alive, and none comes twice. Their slots are left to the caller.
  void erase(std::span<const Entity> entities);

  /// The same in two steps: each row is left, and then all the holes are filled.
  void leave(Run row) {
    row.chunk->entities()[row.row] = Entity{};
    holes_.push_back(row);
  }
  void fill_holes();

  // For one row, with the same result as a batch of one.

  /// Gives the entity a row in another archetype, with the cells that the two share.
  [[gnu::always_inline]] Run copy_one(Entity entity, Run from, Archetype& archetype,
                                      const CellCopier& shared) {
    const Run to = archetype.append(1, clock_.now());
    carry_one(entity, *from.chunk, from.row, *to.chunk, to.row, shared);
    return to;
  }
  [[gnu::always_inline]] void erase_one(Run hole, Archetype& archetype) {
    const Run last = archetype.last_row();
    if (last.row != hole.row || last.chunk != hole.chunk) {
      carry_one(last.chunk->entities()[last.row], *last.chunk, last.row, *hole.chunk, hole.row,
                archetype.own_cells());
    }
    if (archetype.pop_row()) archetype.free_empty_chunks();
  }

  /// Writes the part's `part_row` over a component that the row has.
  void overwrite(Run row, const Part& part, std::size_t part_row);
  void mark_changed(Run rows, const Type& type);

 private:
  struct Move {
    Run from;
    Chunk* to;
    std::uint32_t to_row;
  };

  template <class Populate>
  void add_rows(std::size_t count, std::span<const Part> parts, Populate populate);
  template <class Route>
  void migrate(std::span<const Entity> entities, Route route);
  [[gnu::always_inline]] void carry_one(Entity entity, const Chunk& from, std::uint32_t from_row,
                                        const Chunk& to, std::uint32_t to_row,
                                        const CellCopier& cells) {
    to.entities()[to_row] = entity;
    entities_.move(entity, to, to_row);
    cells.copy(from, from_row, to, to_row);
    if (!to.stamps.empty()) [[unlikely]] {
      carry_stamps(from, from_row, to, to_row, 1);
    }
  }
  void plan(Run from, Run to);
  void carry_out_moves();
  static void carry_stamps(const Chunk& from, std::uint32_t from_row, const Chunk& to,
                           std::uint32_t to_row, std::uint32_t count);

  Archetypes& archetypes_;
  EntityTable& entities_;
  const ChangeClock& clock_;
  /// All from one archetype, and all to one.
  std::vector<Move> moves_;
  /// Rows that were left. Their entity is nobody.
  std::vector<Run> holes_;
};

}  // namespace orrery::detail
