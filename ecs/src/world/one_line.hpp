#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>

namespace orrery::detail {

/// Replaces control characters, so that a message from game code cannot forge a log line.
inline std::string on_one_line(std::string_view text) {
  constexpr std::size_t max_bytes = 1000;
  std::string line(text.substr(0, max_bytes));
  std::ranges::replace_if(
      line, [](unsigned char byte) { return byte < 0x20 || byte == 0x7F; }, ' ');
  return line;
}

}  // namespace orrery::detail
