#include "orrery/error.hpp"

#include <algorithm>
#include <cctype>
#include <numeric>
#include <vector>

namespace orrery::detail {
namespace {

constexpr std::size_t longest_quote_bytes = 80;

std::size_t edit_distance(std::string_view a, std::string_view b) {
  const auto fold = [](char c) { return std::tolower(static_cast<unsigned char>(c)); };
  std::vector<std::size_t> costs(b.size() + 1);
  std::iota(costs.begin(), costs.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = costs[0]++;
    for (std::size_t i = 1; i <= b.size(); ++i) {
      const std::size_t replaced = diagonal + (fold(letter) == fold(b[i - 1]) ? 0 : 1);
      diagonal = costs[i];
      costs[i] = std::min({replaced, costs[i] + 1, costs[i - 1] + 1});
    }
  }
  return costs.back();
}

}  // namespace

std::string quote(std::string_view text) {
  std::size_t kept = std::min(text.size(), longest_quote_bytes);
  while (kept > 0 && kept < text.size() && (text[kept] & 0xC0) == 0x80) --kept;  // Whole letters.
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

std::string suggestion(std::string_view unknown, std::span<const std::string> known) {
  if (unknown.size() > longest_quote_bytes) return {};
  const std::string* best = nullptr;
  std::size_t best_distance = std::max<std::size_t>(2, unknown.size() / 4) + 1;
  for (const std::string& name : known) {
    const std::size_t distance = edit_distance(unknown, name);
    if (distance < std::min(best_distance, name.size())) {
      best = &name;
      best_distance = distance;
    }
  }
  return best == nullptr ? "" : "; did you mean " + quote(*best) + "?";
}

}  // namespace orrery::detail
