// Change detection's time. A write stamps its row with the clock. A reader has a cursor, and sees
// the rows stamped later than that; when it has run, its cursor takes the clock's value and the
// clock moves on. Stamps are 32 bits, since wider ones slow every tracked loop. Long before they
// would wrap, each is replaced by its rank among the cursors, which keeps every comparison.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <vector>

namespace orrery::detail {

/// Maps old stamps to new.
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

class ChangeClock {
 public:
  /// The stamp of rows that were there before their type was tracked. Only a new cursor is older.
  static constexpr std::uint32_t oldest_tick = 1;

  [[nodiscard]] const std::uint32_t& now() const { return now_; }
  /// Skips time in which nothing happened.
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

  /// `restamp(rebase)` is called when it is time, and must apply it to every stamp.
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
