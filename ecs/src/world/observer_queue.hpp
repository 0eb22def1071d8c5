#pragma once

#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include "world/command_buffer.hpp"
#include "world/observers.hpp"

namespace orrery::detail {

/// The commands that observers have queued. `ranges` gives the start of each observer's consecutive
/// commands, so that a failure is reported under that observer's name.
struct ObserverQueue {
  explicit ObserverQueue(const TypeRegistry& registry) : buffer(registry) {}

  /// Returns the buffer, and attributes the commands that are pushed next to `observer`.
  CommandBuffer& of(const Observers::Name& observer) {
    if (ranges.empty() || ranges.back().second != observer) {
      ranges.emplace_back(buffer.commands().size(), observer);
    }
    return buffer;
  }
  /// Returns the commands of the ranges from `first` up to `last`.
  [[nodiscard]] std::span<Command> commands_of(std::size_t first, std::size_t last) {
    const std::size_t end = last < ranges.size() ? ranges[last].first : buffer.commands().size();
    return buffer.commands().first(end).subspan(ranges[first].first);
  }
  void clear() {
    buffer.clear();
    ranges.clear();
  }

  CommandBuffer buffer;
  std::vector<std::pair<std::size_t, Observers::Name>> ranges;
};

}  // namespace orrery::detail
