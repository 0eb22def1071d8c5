#pragma once

#include <string>
#include <vector>

namespace orrery::cli {

/// Aligns rows of cells into columns, and escapes each cell for the terminal.
class Table {
 public:
  using Row = std::vector<std::string>;

  Table() = default;
  explicit Table(Row header) { add(std::move(header)); }

  void add(Row row);
  [[nodiscard]] std::size_t pending_rows() const { return rows_.size(); }
  /// Returns the rows added since the previous call. Columns keep their widths between calls, so a
  /// table can be printed in parts.
  [[nodiscard]] std::string take_text();

 private:
  std::vector<Row> rows_;
  std::vector<std::size_t> widths_;
};

}  // namespace orrery::cli
