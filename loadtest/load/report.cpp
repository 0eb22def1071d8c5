#include "load/report.hpp"

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <limits>
#include <sstream>

namespace orrery::load {
namespace {

std::string format_number(double value) {
  if (!std::isfinite(value)) return "null";
  std::ostringstream text;
  text << std::fixed << std::setprecision(value == std::floor(value) ? 0 : 2) << value;
  return text.str();
}

}  // namespace

double percentile(std::vector<double> samples, double fraction) {
  if (samples.empty()) return std::numeric_limits<double>::quiet_NaN();
  const double rank = std::max(1.0, std::ceil(fraction * static_cast<double>(samples.size())));
  const auto chosen = samples.begin() + static_cast<std::ptrdiff_t>(rank) - 1;
  std::nth_element(samples.begin(), chosen, samples.end());
  return *chosen;
}

bool Report::Figure::passed() const {
  if (gate.bound == Bound::none) return true;
  return gate.bound == Bound::at_most ? value <= gate.limit : value >= gate.limit;
}

void Report::add(std::string name, double value, Gate gate) {
  if (gate.timing && !timing_gates_) gate.bound = Bound::none;
  figures_.push_back({std::move(name), value, gate});
}

bool Report::passed() const { return std::ranges::all_of(figures_, &Figure::passed); }

std::string Report::table() const {
  std::ostringstream text;
  for (const Figure& figure : figures_) {
    text << std::left << std::setw(28) << figure.name << std::right << std::setw(12)
         << format_number(figure.value);
    if (figure.gate.bound != Bound::none) {
      text << (figure.passed() ? "   ok      " : "   MISSED  ")
           << (figure.gate.bound == Bound::at_most ? "at most " : "at least ")
           << format_number(figure.gate.limit);
    }
    text << '\n';
  }
  return text.str() + (passed() ? "passed\n" : "FAILED\n");
}

std::string Report::json() const {
  std::ostringstream text;
  std::string missed;
  text << "{\n";
  for (const Figure& figure : figures_) {
    text << "  " << std::quoted(figure.name) << ": " << format_number(figure.value) << ",\n";
    if (!figure.passed()) missed += (missed.empty() ? "\"" : ", \"") + figure.name + '"';
  }
  text << "  \"missed\": [" << missed << "],\n  \"passed\": " << std::boolalpha << passed();
  return text.str() + "\n}\n";
}

}  // namespace orrery::load
