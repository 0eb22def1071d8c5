#pragma once

#include <cstdint>
#include <limits>
#include <string>

namespace orrery::cli {

// Both functions reject text that is not a number in range. The error calls the value `what`.

std::uint64_t parse_unsigned(const std::string& what, const std::string& text,
                             std::uint64_t minimum = 0,
                             std::uint64_t maximum = std::numeric_limits<std::uint64_t>::max());

double parse_double(const std::string& what, const std::string& text,
                    double minimum = std::numeric_limits<double>::lowest(),
                    double maximum = std::numeric_limits<double>::max());

}  // namespace orrery::cli
