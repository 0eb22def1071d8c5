#include "bench/table.hpp"

#include <algorithm>
#include <iomanip>
#include <iostream>
#include <sstream>

namespace orrery::bench {

std::string format_decimal(double value, int places) {
  std::ostringstream text;
  text << std::fixed << std::setprecision(places) << value;
  return text.str();
}

void Table::add_target(const std::string& what, double value, std::string_view bound, double limit,
                       bool met) {
  std::ostringstream line;
  line << "- " << what << ": " << format_decimal(value) << " (" << bound << ' ' << limit << ": "
       << (met ? "met" : "MISSED") << ")\n";
  targets_ += line.str();
}

void Table::print(std::string_view title) const {
  std::vector<int> widths(rows_.front().size());
  for (const Row& row : rows_) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      widths.at(i) = std::max(widths.at(i), static_cast<int>(row[i].size()));
    }
  }
  const auto print_row = [&](const Row& row) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      std::cout << "| " << (i == 0 ? std::left : std::right) << std::setw(widths[i]) << row[i]
                << ' ';
    }
    std::cout << "|\n";
  };

  Row rule;
  for (const int width : widths) {
    rule.push_back(std::string(width - 1, '-') + (rule.empty() ? '-' : ':'));
  }
  std::cout << "## " << title << "\n\n";
  print_row(rows_.front());
  print_row(rule);
  std::for_each(rows_.begin() + 1, rows_.end(), print_row);
  std::cout << '\n' << targets_ << '\n' << std::flush;
}

}  // namespace orrery::bench
