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
  /// Gives new rows the parts' values from `first` on, and defaults for what patches leave out.
  static void fill(Run rows, std::span<const Part> parts, std::size_t first);
  /// Gives live entities the components that they lack, with their defaults.
  void extend(std::span<const Entity> entities, std::span<const Part> parts);
  void reduce(std::span<const Entity> entities, const Type& type);
  /// The entities are alive, and none comes twice. Their slots are left to the caller.
  void erase(std::span<const Entity> entities);

  /// Writes the part's `part_row` over a component that the row has.
  void overwrite(Run row, const Part& part, std::size_t part_row);
  void mark_changed(Run rows, const Type& type);

 private:
  struct Move {
    Run from;
    Chunk* to;
    std::uint32_t to_row;
  };

  template <class Route>
  void migrate(std::span<const Entity> entities, Route route);
  void leave(Run row);
  void plan(Run from, Run to);
  void carry_out_moves();
  void carry_stamps(Track track);
  void fill_holes();

  Archetypes& archetypes_;
  EntityTable& entities_;
  const ChangeClock& clock_;
  /// All from one archetype, and all to one.
  std::vector<Move> moves_;
  /// Rows that were left. Their entity is nobody.
  std::vector<Run> holes_;
};

}  // namespace orrery::detail
