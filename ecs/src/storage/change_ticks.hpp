#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "orrery/type.hpp"
#include "storage/change_summary.hpp"

namespace orrery::detail {

/// The changes or the additions of one component, which some query filters on. Chunks keep change
/// ticks only for what is tracked.
struct TrackedChange {
  enum class Kind : std::uint8_t { changes, additions };

  const Type* type;
  Kind kind;

  friend bool operator==(const TrackedChange&, const TrackedChange&) = default;
};

/// The change tick of each row of a chunk, for one TrackedChange.
class ChangeTicks {
 public:
  explicit ChangeTicks(std::size_t capacity) { resize(capacity, ChangeClock::oldest_tick); }

  /// New rows get the change tick `tick`.
  void resize(std::size_t capacity, std::uint32_t tick) {
    rows.resize(capacity, tick);
    summary_.cover(capacity, ChangeClock::oldest_tick);
  }

  /// No row has a later change tick than this.
  [[nodiscard]] std::uint32_t newest() const { return newest_; }
  /// Puts back an earlier result of `newest`, once the rows have the ticks that they had then.
  void restore_newest(std::uint32_t tick) { newest_ = tick; }

  void mark(std::uint32_t row, std::uint32_t count, std::uint32_t now) {
    std::fill_n(rows.begin() + row, count, now);
    note(row, count, now);
  }
  /// Gives a row a change tick, which may be from the past.
  void set(std::uint32_t row, std::uint32_t tick) {
    rows[row] = tick;
    summary_.raise(row, tick);
    ChangeSummary::raise_to(newest_, tick);
  }
  /// Notes that some of these rows have been given the change tick `now`.
  void note(std::uint32_t row, std::uint32_t count, std::uint32_t now) {
    if (count != 0) summary_.mark(row, count, now);
    ChangeSummary::raise_to(newest_, now);
  }

  /// Returns a row in [from, end) before which none has a tick after `seen`, or `end`. It reads
  /// only the summary.
  [[nodiscard]] std::uint32_t skip_unchanged(std::uint32_t from, std::uint32_t end,
                                             std::uint32_t seen) const {
    return summary_.skip_unchanged(from, end, seen);
  }
  /// Returns the first row in [from, end) whose tick is after `seen`, or `end`.
  [[nodiscard]] std::uint32_t first_after(std::uint32_t from, std::uint32_t end,
                                          std::uint32_t seen) const {
    constexpr std::uint32_t group = ChangeSummary::group_size;
    if (from == end || rows[from] > seen) return from;
    while ((from = skip_unchanged(from, end, seen)) < end) {
      const std::uint32_t group_end = std::min(end, from + group - from % group);
      from = ChangeSummary::first_after(rows.data(), from, group_end, seen);
      if (from != group_end) break;
    }
    return from;
  }

  void rebase(const ChangeTickRebase& rebase) {
    for (std::uint32_t& tick : rows) rebase(tick);
    summary_.rebase(rebase);
    rebase(newest_);
  }

  /// Code that raises one of these directly must call `note`.
  std::vector<std::uint32_t> rows;

 private:
  ChangeSummary summary_;
  std::uint32_t newest_ = ChangeClock::oldest_tick;
};

}  // namespace orrery::detail
