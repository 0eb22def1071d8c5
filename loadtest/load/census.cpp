#include "load/census.hpp"

#include <algorithm>
#include <cstdlib>
#include <iterator>
#include <vector>

namespace orrery::load {

std::uint64_t misplaced_traders(const Census& before, const Census& after) {
  std::vector<std::string> misplaced;
  std::ranges::set_symmetric_difference(before.names, after.names, std::back_inserter(misplaced));
  return misplaced.size();
}

std::uint64_t miscounted_journeys(const Census& before, const Census& after) {
  const std::int64_t journeys = after.journeys - before.journeys;
  return std::abs(after.arrivals - before.arrivals - journeys) +
         std::abs(after.completed - before.completed - journeys);
}

}  // namespace orrery::load
