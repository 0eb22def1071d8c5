#include "cli/terminal/table.hpp"

#include <algorithm>

#include "cli/terminal/text.hpp"

namespace orrery::cli {

void Table::add(Row row) {
  // A longer cell pushes its own row out of line, instead of padding all the others.
  constexpr std::size_t max_column_width = 64;
  widths_.resize(std::max(widths_.size(), row.size()));
  for (std::size_t i = 0; i < row.size(); ++i) {
    row[i] = printable(row[i]);
    const std::size_t width = display_width(row[i]);
    if (width <= max_column_width) widths_[i] = std::max(widths_[i], width);
  }
  while (!row.empty() && row.back().empty()) row.pop_back();
  rows_.push_back(std::move(row));
}

std::string Table::take_text() {
  constexpr std::size_t gap = 2;
  std::string text;
  for (const Row& row : rows_) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      text += row[i];
      if (i + 1 == row.size()) break;
      text.append(gap + widths_[i] - std::min(widths_[i], display_width(row[i])), ' ');
    }
    text += '\n';
  }
  rows_.clear();
  return text;
}

}  // namespace orrery::cli
