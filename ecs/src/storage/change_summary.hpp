#pragma once

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "storage/change_clock.hpp"

namespace orrery::detail {

/// Bounds the change ticks of a chunk's rows, or of a sparse store's slots, so that a reader finds
/// a few changes without looking at every position. Positions form groups, and groups form regions.
/// Each has a change tick that is no earlier than any of its positions'.
class ChangeSummary {
 public:
  static constexpr std::uint32_t group_size = 32;
  /// Jobs start at multiples of this, so no two share a region.
  static constexpr std::uint32_t region_size = group_size * group_size;

  /// Returns the first index in [from, end) whose tick is after `seen`, or `end`. It reads whole
  /// groups, so `ticks` must be padded to a multiple of `group_size`.
  [[nodiscard]] static std::uint32_t first_after(const std::uint32_t* ticks, std::uint32_t from,
                                                 std::uint32_t end, std::uint32_t seen) {
    for (; from < end; from += group_size - from % group_size) {
      const std::uint32_t* const group = ticks + (from - from % group_size);
      std::uint32_t later = 0;
      // g++ vectorises the loop only if it does not unroll it first.
#pragma GCC unroll 4
      for (std::uint32_t i = 0; i < group_size; ++i) later |= std::uint32_t{group[i] > seen} << i;
      later >>= from % group_size;
      if (later != 0) return std::min<std::uint32_t>(end, from + std::countr_zero(later));
    }
    return end;
  }

  /// The number of positions that are covered.
  [[nodiscard]] std::uint32_t size() const {
    return static_cast<std::uint32_t>(regions_.size()) * region_size;
  }
  /// Covers at least this many positions. New ones get the change tick `tick`.
  void cover(std::size_t positions, std::uint32_t tick) {
    if (positions <= size()) return;
    regions_.resize((positions + region_size - 1) / region_size, tick);
    groups_.resize(regions_.size() * group_size, tick);
  }

  /// Notes a change of at least one position, in regions that no other thread is using.
  void mark(std::uint32_t first, std::uint32_t count, std::uint32_t now) {
    const std::uint32_t last = first + count - 1;
    std::fill(&groups_[first / group_size], &groups_[last / group_size] + 1, now);
    std::fill(&regions_[first / region_size], &regions_[last / region_size] + 1, now);
  }
  /// Notes one position's change tick. Several threads may do so at once, with the same tick.
  void raise(std::uint32_t position, std::uint32_t tick) {
    if (raise_to(groups_[position / group_size], tick)) {
      raise_to(regions_[position / region_size], tick);
    }
  }
  /// Raises a bound that other threads may be raising to the same tick. Returns whether it was
  /// lower. It stores only then, so that the threads can share its cache line.
  static bool raise_to(std::uint32_t& bound, std::uint32_t tick) {
    const std::atomic_ref shared(bound);
    if (shared.load(std::memory_order_relaxed) >= tick) return false;
    shared.store(tick, std::memory_order_relaxed);
    return true;
  }

  /// Returns the first position in [from, end) whose group may have a tick after `seen`, or `end`.
  [[nodiscard]] std::uint32_t skip_unchanged(std::uint32_t from, std::uint32_t end,
                                             std::uint32_t seen) const {
    for (; from < end; from += region_size - from % region_size) {
      if (regions_[from / region_size] <= seen) continue;
      const std::uint32_t region_end = (from / region_size + 1) * group_size;
      const std::uint32_t group = first_after(groups_.data(), from / group_size, region_end, seen);
      if (group != region_end) return std::clamp(group * group_size, from, end);
    }
    return end;
  }

  void rebase(const ChangeTickRebase& rebase) {
    for (std::uint32_t& tick : groups_) rebase(tick);
    for (std::uint32_t& tick : regions_) rebase(tick);
  }

 private:
  std::vector<std::uint32_t> groups_;
  std::vector<std::uint32_t> regions_;
};

}  // namespace orrery::detail
