// Views' copies, arranged by the players' schema so that an encoder can walk an entity at a time.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/inlined_vector.h>

#include <functional>
#include <optional>

#include "players/player_schema.hpp"
#include "views/capture.hpp"

namespace orrery::server {

/// Places in PlayerSchema::types, in ascending order.
using TypeList = absl::InlinedVector<std::uint8_t, 16>;

/// Rows that have the same shown components, or the one row of all the resources.
struct ReplicaTable {
  /// One shown field of every row.
  struct Cells {
    FieldType type;
    const void* first;
    /// The inverse of the field's precision, or 0.
    double scale;
    /// Null unless some rows have their value here, and not at `first`.
    const std::vector<std::shared_ptr<const SharedValue>>* shared;
  };

  /// Takes those of a table's types that are shown at that reach. All tables that are added must
  /// have the same rows.
  void add(const PlayerSchema& schema, const QueryCopy::Table& table, Reach reach);
  /// Returns nullopt if the rows have no position.
  [[nodiscard]] std::optional<std::array<double, 3>> position(std::size_t row) const;

  std::span<const Entity> entities;
  TypeList types;
  /// The fields of each of `types` in turn, and where each type's start, by its place in the
  /// schema.
  std::vector<Cells> cells;
  std::vector<std::uint32_t> first_cell;
  std::vector<const Column*> axes;
};

/// One view's copy, which must outlive this.
struct ReplicaRows {
  /// One entity's links of one relation.
  struct Links {
    std::uint8_t type;
    const QueryCopy::Table* table;
    std::size_t first;
    std::size_t end;
  };

  ReplicaRows(const PlayerSchema& schema, const QueryCopy& copy, Reach reach);

  std::vector<ReplicaTable> tables;
  absl::flat_hash_map<std::uint64_t, std::vector<Links>> links_by_source;
};

/// Packs the links to the targets that `shows` accepts, as the schema's map. Returns nullopt if
/// there are none.
std::optional<Bytes> pack_links(const ReplicaRows::Links& links,
                                const std::function<bool(Entity)>& shows);

}  // namespace orrery::server
