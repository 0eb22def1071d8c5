#include "bench/speed/scoreboard.hpp"

#include <algorithm>
#include <iostream>
#include <sstream>

#include "bench/table.hpp"

namespace orrery::bench {
namespace {

std::string target_of(const Score& score) {
  if (score.bound == Score::Bound::none) return "";
  std::ostringstream text;
  text.precision(3);
  text << (score.bound == Score::Bound::at_most ? "at most " : "at least ") << score.limit;
  if (score.unit != Score().unit) text << score.unit;
  return text.str();
}

}  // namespace

void Scoreboard::add_ratio(const std::string& work, double ours, double theirs,
                           const std::string& unit, const std::string& yardstick,
                           std::optional<double> limit) {
  const int places = theirs < 100 ? 2 : 0;
  add({.work = work,
       .ours = decimal(ours, places) + ' ' + unit,
       .theirs = yardstick + ": " + decimal(theirs, places) + ' ' + unit,
       .result = ours / theirs,
       .bound = limit ? Score::Bound::at_most : Score::Bound::none,
       .limit = limit.value_or(0)});
}

void Scoreboard::print() const {
  Table table({"Work", "Orrery", "Yardstick", "Result", "Target", "Met"});
  for (const Score& score : scores_) {
    const char* const met = score.share() <= 1 ? "yes" : "NO";
    table.add({score.work, score.ours, score.theirs, decimal(score.result) + score.unit,
               target_of(score), score.bound == Score::Bound::none ? "" : met});
  }
  table.print("speed");
  std::cout << notes_;
}

void Scoreboard::draw(std::ostream& out) const {
  constexpr int label_width = 400;
  constexpr int target_width = 220;
  constexpr int row_height = 24;
  std::ostringstream rows;
  int y = 44;
  for (const Score& score : scores_) {
    if (score.bound == Score::Bound::none) continue;
    const auto width = static_cast<int>(std::clamp(score.share(), 0.01, 1.7) * target_width);
    rows << "<text x='" << label_width - 10 << "' y='" << y + 13 << "' text-anchor='end'>"
         << score.work << "</text>\n<rect x='" << label_width << "' y='" << y << "' width='"
         << width << "' height='16' rx='2' fill='" << (score.share() <= 1 ? "#2a7ab9" : "#d9772b")
         << "'/>\n<text x='" << label_width + std::max(width, target_width) + 8 << "' y='" << y + 13
         << "'>" << decimal(score.result) << score.unit << " <tspan fill='#777'>("
         << target_of(score) << ")</tspan></text>\n";
    y += row_height;
  }
  const int line = label_width + target_width;
  out << "<svg xmlns='http://www.w3.org/2000/svg' width='980' height='" << y + 12
      << "' font-family='sans-serif' font-size='13' fill='#222'>\n"
      << "<rect width='100%' height='100%' fill='#fff'/>\n<text x='" << line
      << "' y='24' text-anchor='middle' font-weight='bold'>"
      << "Share of what each target allows: a bar that ends left of the line meets it</text>\n"
      << rows.str() << "<path d='M" << line << " 36V" << y << "' stroke='#222'/>\n</svg>\n";
}

}  // namespace orrery::bench
