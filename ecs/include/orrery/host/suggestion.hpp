// The did-you-mean of every Orrery program. It is inline so that orreryctl needs no library.
#pragma once

#include <algorithm>
#include <cctype>
#include <numeric>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "orrery/host/quote.hpp"

namespace orrery::host {

/// The Levenshtein distance, ignoring case.
inline std::size_t edit_distance(std::string_view a, std::string_view b) {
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

/// While one exists, its thread makes no suggestions, each of which searches all the known names.
class WithoutSuggestions {
 public:
  WithoutSuggestions() : outer_(std::exchange(on_this_thread, true)) {}
  WithoutSuggestions(const WithoutSuggestions&) = delete;
  WithoutSuggestions& operator=(const WithoutSuggestions&) = delete;
  ~WithoutSuggestions() { on_this_thread = outer_; }

  [[nodiscard]] static bool active() { return on_this_thread; }

 private:
  // A program and the library must share it.
  [[gnu::visibility("default")]] static inline thread_local bool on_this_thread = false;
  bool outer_;
};

/// The end of a message about an unknown name: `; did you mean "x"?` if one of the `known` names is
/// close to it, and otherwise `; ` and the `fallback` advice, if there is any.
inline std::string suggestion(std::string_view unknown, std::span<const std::string> known,
                              const std::string& fallback = {}) {
  const std::string* best = nullptr;
  std::size_t best_distance = std::max<std::size_t>(2, unknown.size() / 4) + 1;
  for (const std::string& name : known) {
    if (unknown.size() > max_quote_bytes || WithoutSuggestions::active()) break;
    const std::size_t distance = edit_distance(unknown, name);
    if (distance < std::min(best_distance, name.size())) {
      best = &name;
      best_distance = distance;
    }
  }
  if (best != nullptr) return "; did you mean " + quote(*best) + "?";
  return fallback.empty() ? "" : "; " + fallback;
}

}  // namespace orrery::host
