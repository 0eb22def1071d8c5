#pragma once

#include <algorithm>
#include <cstring>
#include <span>

#include "schedule/schedule.hpp"

namespace orrery::detail {

/// Copies each item's bytes, `item.from`, to `destination_of(item)`, on all workers.
template <class Item, class DestinationOf>
void copy_in_parallel(Schedule& schedule, std::span<const Item> items,
                      DestinationOf destination_of) {
  constexpr std::size_t items_per_job = 16;
  schedule.parallel_for((items.size() + items_per_job - 1) / items_per_job, [&](std::size_t job) {
    const std::span<const Item> rest = items.subspan(job * items_per_job);
    for (const Item& item : rest.first(std::min(items_per_job, rest.size()))) {
      std::memcpy(destination_of(item), item.from.data(), item.from.size());
    }
  });
}

}  // namespace orrery::detail
