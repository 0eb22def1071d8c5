#include "query/scratch.hpp"

#include <algorithm>

#include "orrery/detail/signature.hpp"

namespace orrery::detail {

void* Scratch::borrow(const Type& type) {
  for (PooledValue& pooled : pool_) {
    if (pooled.in_use || &pooled.value.type() != &type) continue;
    pooled.in_use = true;
    return pooled.value.record();
  }
  pool_.push_back({Value(type), true});
  return pool_.back().value.record();
}

void Scratch::release(void* record) noexcept {
  for (PooledValue& pooled : pool_) {
    if (pooled.value.record() == record) pooled.in_use = false;
  }
}

void Scratch::grow_to_match(const Scratch& other) {
  grown(dummy_change_ticks_, other.dummy_change_ticks_.size());
  grown(column_pointers_, other.column_pointers_.size());
  grown(despawns_, other.despawns_.size());
  const auto type_of_pooled = [](const PooledValue& pooled) { return &pooled.value.type(); };
  for (const PooledValue& pooled : other.pool_) {
    if (std::ranges::count(pool_, type_of_pooled(pooled), type_of_pooled) <
        std::ranges::count(other.pool_, type_of_pooled(pooled), type_of_pooled)) {
      pool_.push_back({pooled.value, false});
    }
  }
}

void* borrow_record(Scratch& scratch, const Type& type) { return scratch.borrow(type); }

void return_record(Scratch& scratch, void* record) noexcept { scratch.release(record); }

}  // namespace orrery::detail
