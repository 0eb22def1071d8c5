#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <vector>

namespace orrery::detail {

/// Maps each change tick to its rank among the cursors, which preserves its order relative to every
/// cursor.
class ChangeTickRebase {
 public:
  explicit ChangeTickRebase(std::vector<std::uint32_t> cursors) : cursors_(std::move(cursors)) {
    std::ranges::sort(cursors_);
  }

  void operator()(std::uint32_t& change_tick) const {
    if (change_tick == 0) return;
    change_tick = 1 + static_cast<std::uint32_t>(std::ranges::lower_bound(cursors_, change_tick) -
                                                 cursors_.begin());
  }

 private:
  std::vector<std::uint32_t> cursors_;
};

/// The clock for change detection.
///
/// A write stores the clock's value as the row's change tick. A system or query with change filters
/// has a cursor, and sees the rows whose change tick is later. After it runs, its cursor takes the
/// clock's value and the clock advances. Change ticks have 32 bits, since wider ones slow every
/// tracked loop, so they are rebased long before they would wrap.
class ChangeClock {
 public:
  /// The change tick of rows that existed before their type was tracked. Only a new cursor is
  /// older.
  static constexpr std::uint32_t oldest_tick = 1;

  [[nodiscard]] const std::uint32_t& now() const { return now_; }
  /// Moves the clock forward to `change_tick`, unless it is already later.
  void skip_to(std::uint32_t change_tick) { now_ = std::max(now_, change_tick); }

  [[nodiscard]] std::shared_ptr<std::uint32_t> new_cursor() {
    if (cursors_.size() == cursors_.capacity()) {
      std::erase_if(cursors_, [](const auto& cursor) { return cursor.expired(); });
      cursors_.reserve(2 * cursors_.size());
    }
    auto cursor = std::make_shared<std::uint32_t>(0);
    cursors_.push_back(cursor);
    return cursor;
  }

  /// Advances the clock. When a rebase is due, it calls `rebase_change_ticks(rebase)`, which must
  /// apply `rebase` to every stored change tick.
  template <class ApplyRebase>
  void advance(ApplyRebase rebase_change_ticks) {
    if (now_ >= rebase_at) rebase_change_ticks(rebase_cursors());
    ++now_;
  }

 private:
  static constexpr std::uint32_t rebase_at = std::uint32_t{1} << 31;

  ChangeTickRebase rebase_cursors() {
    std::vector<std::uint32_t> values;
    for (const auto& weak : cursors_) {
      if (const auto cursor = weak.lock()) values.push_back(*cursor);
    }
    ChangeTickRebase rebase(std::move(values));
    for (const auto& weak : cursors_) {
      if (const auto cursor = weak.lock()) rebase(*cursor);
    }
    rebase(now_);
    return rebase;
  }

  std::uint32_t now_ = oldest_tick;
  std::vector<std::weak_ptr<std::uint32_t>> cursors_;
};

}  // namespace orrery::detail
