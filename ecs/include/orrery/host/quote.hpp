#pragma once

#include <algorithm>
#include <string>
#include <string_view>

namespace orrery::host {

constexpr std::size_t max_quote_bytes = 80;

/// Makes a user's text fit for a message: in quotes, on one line, and cut short if it is long.
inline std::string quote(std::string_view text) {
  std::size_t kept = std::min(text.size(), max_quote_bytes);
  // The cut never falls inside a UTF-8 sequence.
  while (kept > 0 && kept < text.size() && (text[kept] & 0xC0) == 0x80) --kept;
  std::string result = "\"";
  for (const char c : text.substr(0, kept)) {
    const auto byte = static_cast<unsigned char>(c);
    if (byte < 0x20 || byte == 0x7F) {
      constexpr std::string_view hex = "0123456789abcdef";
      result += {'\\', 'x', hex[byte >> 4], hex[byte & 15]};
    } else {
      if (c == '"' || c == '\\') result += '\\';
      result += c;
    }
  }
  return result + (kept < text.size() ? "...\"" : "\"");
}

}  // namespace orrery::host
