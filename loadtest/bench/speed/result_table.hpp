#pragma once

#include <iosfwd>
#include <optional>
#include <string>
#include <vector>

namespace orrery::bench {

/// Holds one row of the table of speed targets.
struct ResultRow {
  enum class Bound { none, at_most, at_least };

  std::string work;
  /// Orrery's figure and the yardstick's figure, each formatted with its unit.
  std::string measured;
  std::string baseline;
  double result = 0;
  /// The text that follows the result's number, such as " times" or "%".
  std::string unit = " times";
  Bound bound = Bound::at_most;
  double limit = 0;
  /// Orrery's time as a multiple of Flecs's, where Flecs ran the same work.
  std::optional<double> flecs_ratio;

  /// Returns the result as a fraction of what the target allows. Above 1 is a miss.
  [[nodiscard]] double fraction_of_limit() const {
    return bound == Bound::at_least ? limit / result : result / limit;
  }
};

/// Collects the rows of the speed benchmark, and prints them as a table or a chart.
class ResultTable {
 public:
  void add(ResultRow row) { rows_.push_back(std::move(row)); }
  /// Adds a row that compares two amounts in the same unit. `limit`, if given, bounds their ratio.
  void add_ratio(const std::string& work, double measured, double baseline, const std::string& unit,
                 const std::string& yardstick, std::optional<double> limit);
  [[nodiscard]] ResultRow& last() { return rows_.back(); }
  void note(const std::string& text) { notes_ += text + '\n'; }

  void print() const;
  /// Writes an SVG with a bar for each comparison with Flecs, and for each target.
  void write_chart(std::ostream& out) const;

 private:
  std::vector<ResultRow> rows_;
  std::string notes_;
};

}  // namespace orrery::bench
