#pragma once

#include <algorithm>
#include <orrery/entity.hpp>
#include <span>
#include <vector>

namespace orrery::server {

/// Returns the `kept`th smallest of the distances, which are not negative.
double nth_smallest(std::span<const double> distances, std::size_t kept);

/// Keeps the `wanted` rows that have the smallest distances, in their order, and returns the
/// distance of the farthest. Of rows that tie, those whose `entity_of(row)` is lower stay.
template <class Row, class EntityOf>
double keep_nearest(std::vector<Row>& rows, std::span<const double> distances, std::size_t wanted,
                    EntityOf entity_of) {
  const double limit = nth_smallest(distances, wanted);
  const auto keep_if = [&](auto stays) {
    std::size_t kept = 0;
    for (std::size_t i = 0; i < distances.size(); ++i) {
      rows[kept] = rows[i];
      kept += stays(i) ? 1 : 0;
    }
    rows.resize(kept);
  };
  std::size_t within = 0;
  for (const double distance : distances) within += distance <= limit ? 1 : 0;
  if (within == wanted) {
    keep_if([&](std::size_t i) { return distances[i] <= limit; });
    return limit;
  }

  std::vector<Entity> tied;
  for (std::size_t i = 0; i < distances.size(); ++i) {
    if (distances[i] == limit) tied.push_back(entity_of(rows[i]));
  }
  const auto first_dropped = tied.end() - static_cast<std::ptrdiff_t>(within - wanted);
  std::ranges::nth_element(tied, first_dropped);
  keep_if([&](std::size_t i) {
    return distances[i] < limit || (distances[i] == limit && entity_of(rows[i]) < *first_dropped);
  });
  return limit;
}

}  // namespace orrery::server
