#include "bench/speed/result_table.hpp"

#include <algorithm>
#include <iostream>
#include <sstream>

#include "bench/table.hpp"

namespace orrery::bench {
namespace {

std::string format_target(const ResultRow& row) {
  if (row.bound == ResultRow::Bound::none) return "";
  std::ostringstream text;
  text.precision(3);
  text << (row.bound == ResultRow::Bound::at_most ? "at most " : "at least ") << row.limit;
  if (row.unit != ResultRow().unit) text << row.unit;
  return text.str();
}

}  // namespace

void ResultTable::add_ratio(const std::string& work, double measured, double baseline,
                            const std::string& unit, const std::string& yardstick,
                            std::optional<double> limit) {
  const int places = baseline < 100 ? 2 : 0;
  add({.work = work,
       .measured = format_decimal(measured, places) + ' ' + unit,
       .baseline = yardstick + ": " + format_decimal(baseline, places) + ' ' + unit,
       .result = measured / baseline,
       .bound = limit ? ResultRow::Bound::at_most : ResultRow::Bound::none,
       .limit = limit.value_or(0)});
}

void ResultTable::print() const {
  Table table({"Work", "Orrery", "Yardstick", "Result", "Target", "Met", "Time / Flecs"});
  for (const ResultRow& row : rows_) {
    const char* const met = row.fraction_of_limit() <= 1 ? "yes" : "NO";
    table.add({row.work, row.measured, row.baseline, format_decimal(row.result) + row.unit,
               format_target(row), row.bound == ResultRow::Bound::none ? "" : met,
               row.flecs_ratio ? format_decimal(*row.flecs_ratio) : ""});
  }
  table.print("speed");
  std::cout << notes_;
}

void ResultTable::write_chart(std::ostream& out) const {
  constexpr int label_width = 400;
  constexpr int target_width = 220;
  constexpr int row_height = 24;
  std::ostringstream bars;
  int y = 44;
  for (const ResultRow& row : rows_) {
    if (row.bound == ResultRow::Bound::none) continue;
    const auto width =
        static_cast<int>(std::clamp(row.fraction_of_limit(), 0.01, 1.7) * target_width);
    bars << "<text x='" << label_width - 10 << "' y='" << y + 13 << "' text-anchor='end'>"
         << row.work << "</text>\n<rect x='" << label_width << "' y='" << y << "' width='" << width
         << "' height='16' rx='2' fill='" << (row.fraction_of_limit() <= 1 ? "#2a7ab9" : "#d9772b")
         << "'/>\n<text x='" << label_width + std::max(width, target_width) + 8 << "' y='" << y + 13
         << "'>" << format_decimal(row.result) << row.unit << " <tspan fill='#777'>("
         << format_target(row) << ")</tspan></text>\n";
    y += row_height;
  }
  const int line = label_width + target_width;
  out << "<svg xmlns='http://www.w3.org/2000/svg' width='980' height='" << y + 12
      << "' font-family='sans-serif' font-size='13' fill='#222'>\n"
      << "<rect width='100%' height='100%' fill='#fff'/>\n<text x='" << line
      << "' y='24' text-anchor='middle' font-weight='bold'>"
      << "Share of what each target allows: a bar that ends left of the line meets it</text>\n"
      << bars.str() << "<path d='M" << line << " 36V" << y << "' stroke='#222'/>\n</svg>\n";
}

}  // namespace orrery::bench
