// The names of worlds, and the patterns that stand for several.
#pragma once

#include <algorithm>
#include <string_view>

namespace orrery::host {

/// A name is a DNS label, so that it can be part of an address.
[[nodiscard]] inline bool is_world_name(std::string_view name) {
  const auto is_allowed = [](char letter) {
    return ('a' <= letter && letter <= 'z') || ('0' <= letter && letter <= '9') || letter == '-';
  };
  return !name.empty() && name.size() <= 63 && name.front() != '-' && name.back() != '-' &&
         std::ranges::all_of(name, is_allowed);
}

/// A pattern is a name, or the start of one followed by `*`.
[[nodiscard]] inline bool matches_world(std::string_view pattern, std::string_view name) {
  if (!pattern.ends_with('*')) return pattern == name;
  return is_world_name(name) && name.starts_with(pattern.substr(0, pattern.size() - 1));
}

}  // namespace orrery::host
