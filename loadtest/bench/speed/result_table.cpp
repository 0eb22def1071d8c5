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

/// Draws groups of bars down an SVG page. A bar of length 1 ends at its group's line.
class BarChart {
 public:
  void add_heading(const std::string& text) {
    y_ += row_height;
    body_ << "<text x='" << line_x << "' y='" << y_ << "' text-anchor='middle' font-weight='bold'>"
          << text << "</text>\n";
    y_ += row_height / 2;
  }

  void add_bar(const std::string& label, double length, const std::string& figure) {
    const auto width = static_cast<int>(std::clamp(length, 0.01, 1.7) * unit_width);
    body_ << "<text x='" << label_width - 10 << "' y='" << y_ + 12 << "' text-anchor='end'>"
          << label << "</text><rect x='" << label_width << "' y='" << y_ << "' width='" << width
          << "' height='14' rx='2' fill='" << (length <= 1 ? "#2a7ab9" : "#d9772b")
          << "'/><path d='M" << line_x << ' ' << y_ - 2 << 'v' << row_height
          << "' stroke='#222'/><text x='" << label_width + std::max(width, unit_width) + 8
          << "' y='" << y_ + 12 << "'>" << figure << "</text>\n";
    y_ += row_height;
  }

  void write(std::ostream& out) const {
    out << "<svg xmlns='http://www.w3.org/2000/svg' width='1040' height='" << y_ + 12
        << "' font-family='sans-serif' font-size='12' fill='#222'>\n"
        << "<rect width='100%' height='100%' fill='#fff'/>\n"
        << body_.str() << "</svg>\n";
  }

 private:
  static constexpr int label_width = 440;
  static constexpr int unit_width = 220;
  static constexpr int line_x = label_width + unit_width;
  static constexpr int row_height = 18;

  std::ostringstream body_;
  int y_ = 4;
};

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
  BarChart chart;
  if (std::ranges::any_of(rows_,
                          [](const ResultRow& row) { return row.flecs_ratio.has_value(); })) {
    chart.add_heading("Time as a share of Flecs's: a bar that ends left of the line is faster");
  }
  for (const ResultRow& row : rows_) {
    if (row.flecs_ratio)
      chart.add_bar(row.work, *row.flecs_ratio, format_decimal(*row.flecs_ratio));
  }
  chart.add_heading("Share of what each target allows: a bar that ends left of the line meets it");
  for (const ResultRow& row : rows_) {
    if (row.bound == ResultRow::Bound::none) continue;
    chart.add_bar(row.work, row.fraction_of_limit(),
                  format_decimal(row.result) + row.unit + " <tspan fill='#777'>(" +
                      format_target(row) + ")</tspan>");
  }
  chart.write(out);
}

}  // namespace orrery::bench
