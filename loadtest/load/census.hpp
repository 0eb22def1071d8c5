#pragma once

#include <cstdint>
#include <set>
#include <string>

namespace orrery::load {

/// What some worlds of the plugin `traders` hold between them, while nobody is in transit.
struct Census {
  std::multiset<std::string> names{};
  std::int64_t gold = 0;
  /// The traders that lack their chest, and the timers that are missing or left over.
  std::uint64_t broken = 0;
  /// Each hand-off is counted three times: by its trader, by its destination and by its source.
  std::int64_t journeys = 0;
  std::int64_t arrivals = 0;
  std::int64_t completed = 0;
};

/// Counts the traders that were lost, doubled or made.
std::uint64_t misplaced_traders(const Census& before, const Census& after);

/// Returns how far the worlds' counts of hand-offs have drifted from the traders' own.
std::uint64_t miscounted_journeys(const Census& before, const Census& after);

}  // namespace orrery::load
