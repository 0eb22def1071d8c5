#pragma once

#include <cstddef>
#include <utility>
#include <vector>

#include "world/command_buffer.hpp"
#include "world/observers.hpp"

namespace orrery::detail {

/// What observers have queued, and for each run of commands, where it starts and whose it is.
struct ObserverQueue {
  explicit ObserverQueue(const TypeRegistry& registry) : buffer(registry) {}

  /// The buffer, for commands of this observer.
  CommandBuffer& of(const Observers::Name& observer) {
    if (ranges.empty() || ranges.back().second != observer) {
      ranges.emplace_back(buffer.commands().size(), observer);
    }
    return buffer;
  }
  void clear() {
    buffer.clear();
    ranges.clear();
  }

  CommandBuffer buffer;
  std::vector<std::pair<std::size_t, Observers::Name>> ranges;
};

}  // namespace orrery::detail
