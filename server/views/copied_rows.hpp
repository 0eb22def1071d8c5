// Makes tables from the rows of a TableCopy, on any thread.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <optional>
#include <span>
#include <vector>

#include "views/table_copy.hpp"

namespace orrery::server {

/// The rows of one table, which have the same set of the requested components.
struct TablePlan {
  std::vector<ComponentFields> components;
  std::vector<RowRun> runs;
};

/// Deals the rows out to tables, in the order that `capture_entities` would give them.
std::vector<TablePlan> plan_tables(const TableCopy& copy, std::span<const RowRun> runs,
                                   std::span<const ComponentFields> projection);

/// Cuts runs into pieces, each of which makes a table that about fills one message, or has one row.
/// `types` are components that the rows have, or else one relation. Rows without it are left out.
std::vector<std::vector<RowRun>> cut_into_pieces(const TableCopy& copy,
                                                 std::span<const RowRun> runs,
                                                 std::span<const ComponentFields> types);

/// The rows must have all of the components.
QueryCopy::Table make_table(const TableCopy& copy, std::span<const RowRun> runs,
                            std::span<const ComponentFields> components);
/// Makes a table of the relations whose source is one of the rows.
QueryCopy::Table make_links(const TableCopy& copy, std::span<const RowRun> runs,
                            const ComponentFields& relation);
/// Makes all the tables of a read at once. The result is not charged to any budget.
QueryCopy make_copy(const TableCopy& copy, std::span<const RowRun> runs, const QueryRead& read);

/// Adds a row to the last run if it follows on, and else starts another.
inline void append_row(std::vector<RowRun>& runs, RowRun row) {
  const bool follows = !runs.empty() && runs.back().segment == row.segment &&
                       runs.back().first + runs.back().count == row.first;
  follows ? void(runs.back().count += row.count) : runs.push_back(row);
}

/// Finds the row of an entity in a copy.
class RowFinder {
 public:
  explicit RowFinder(const TableCopy& copy);

  [[nodiscard]] std::optional<RowRun> find(Entity entity) const;

 private:
  /// Each id's segment and row.
  absl::flat_hash_map<std::uint64_t, std::pair<std::uint32_t, std::uint32_t>> rows_;
};

}  // namespace orrery::server
