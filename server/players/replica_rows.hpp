// Views' copies, arranged by the players' schema so that an encoder can walk an entity at a time.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/inlined_vector.h>

#include <algorithm>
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
    bool is_rounded;
    const void* first;
    /// Null unless some rows have their value here, and not at `first`.
    const std::vector<std::shared_ptr<const SharedValue>>* shared;
    /// For a field that travels as a number: each row's integer, entity's id, rounded float's
    /// count, or other float's bits.
    std::vector<std::uint64_t> numbers;
  };

  struct CellRange {
    std::uint32_t first;
    std::uint32_t count;
  };

  /// Takes those of a table's types that are shown at that reach. All tables that are added must
  /// have the same rows.
  void add(const PlayerSchema& schema, const QueryCopy::Table& table, Reach reach);
  /// The type must be among `types`.
  [[nodiscard]] std::span<const Cells> cells_of(std::uint8_t type) const {
    const CellRange range = cell_ranges[std::ranges::lower_bound(types, type) - types.begin()];
    return std::span(cells).subspan(range.first, range.count);
  }
  /// Whether the row has a value that views share.
  [[nodiscard]] bool has_large_value(std::size_t row) const {
    return std::ranges::any_of(cells, [row](const Cells& field) {
      return field.shared != nullptr && (*field.shared)[row] != nullptr;
    });
  }
  /// Returns nullopt if the rows have no position.
  [[nodiscard]] std::optional<std::array<double, 3>> position(std::size_t row) const;

  std::span<const Entity> entities;
  TypeList types;
  std::vector<Cells> cells;
  /// Where the fields are of each of `types`.
  std::vector<CellRange> cell_ranges;
  /// Whether every field is an integer or a rounded float.
  bool has_only_deltas = true;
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
