#include "cli/syntax/numbers.hpp"

#include <absl/strings/numbers.h>

#include "cli/exit_code.hpp"

namespace orrery::cli {
namespace {

template <class Number>
std::string range_text(Number minimum, Number maximum) {
  using Limits = std::numeric_limits<Number>;
  if (maximum != Limits::max()) return fmt::format(" from {} to {}", minimum, maximum);
  return minimum == Limits::lowest() ? "" : fmt::format(" of at least {}", minimum);
}

}  // namespace

std::uint64_t parse_unsigned(const std::string& what, const std::string& text,
                             std::uint64_t minimum, std::uint64_t maximum) {
  std::uint64_t number = 0;
  if (absl::SimpleAtoi(text, &number) && number >= minimum && number <= maximum) return number;
  reject("{} must be a whole number{}, not \"{}\"", what, range_text(minimum, maximum), text);
}

double parse_double(const std::string& what, const std::string& text, double minimum,
                    double maximum) {
  double number = 0;
  if (absl::SimpleAtod(text, &number) && number >= minimum && number <= maximum) return number;
  reject("{} must be a number{}, not \"{}\"", what, range_text(minimum, maximum), text);
}

}  // namespace orrery::cli
