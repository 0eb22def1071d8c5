#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace orrery::bench {

[[nodiscard]] std::string format_decimal(double value, int places = 2);

/// Prints figures and targets as a Markdown table that also lines up in a terminal.
class Table {
 public:
  using Row = std::vector<std::string>;

  explicit Table(Row headings) : rows_{std::move(headings)} {}

  void add(Row row) { rows_.push_back(std::move(row)); }
  void at_most(double limit, const std::string& what, double value) {
    add_target(what, value, "at most", limit, value <= limit);
  }
  void at_least(double limit, const std::string& what, double value) {
    add_target(what, value, "at least", limit, value >= limit);
  }

  void print(std::string_view title) const;

 private:
  void add_target(const std::string& what, double value, std::string_view bound, double limit,
                  bool met);

  std::vector<Row> rows_;
  std::string targets_;
};

}  // namespace orrery::bench
