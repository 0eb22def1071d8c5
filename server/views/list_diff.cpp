#include "views/list_diff.hpp"

#include <algorithm>
#include <cstdint>

#include "views/delta_edit.hpp"

namespace orrery::server {
namespace {

using Hunks = std::vector<Hunk>;

/// Returns the length, up to `most`, of the run for whose pieces `same(first, count)` holds. Pieces
/// double and halve, so that a long run takes few comparisons.
template <class Same>
std::size_t run_length(std::size_t most, Same same) {
  std::size_t length = 0;
  for (std::size_t step = 1; step != 0 && length < most;) {
    const std::size_t count = std::min(step, most - length);
    const bool holds = same(length, count);
    length += holds ? count : 0;
    step = holds ? 2 * count : count / 2;
  }
  return length;
}

/// Compares the middles of two lists, which lie between their common start and their common end.
class ListComparison {
 public:
  ListComparison(const Elements& before, const Elements& after)
      : before_(before), after_(after), old_size_(before.size()), new_size_(after.size()) {
    start_ = common_run(0, 0);
    const std::size_t most = std::min(old_size_, new_size_) - start_;
    const std::size_t common_end = run_length(most, [&](std::size_t skipped, std::size_t count) {
      return same_bytes(before.bytes(old_size_ - skipped - count, count),
                        after.bytes(new_size_ - skipped - count, count));
    });
    old_size_ -= start_ + common_end;
    new_size_ -= start_ + common_end;
  }

  /// Pairs the elements that have the same index.
  [[nodiscard]] std::optional<Hunks> in_place(std::size_t max_hunks) const {
    Hunks hunks;
    const std::size_t shared = std::min(old_size_, new_size_);
    for (std::size_t i = 0; i < shared; i += 1 + common_run(i + 1, i + 1)) {
      append({i, 1, i, 1}, hunks);
      if (hunks.size() > max_hunks) return std::nullopt;
    }
    if (old_size_ != new_size_) {
      append({shared, old_size_ - shared, shared, new_size_ - shared}, hunks);
    }
    return hunks;
  }

  /// Finds the fewest insertions and removals by Myers's algorithm, unless that takes too long.
  [[nodiscard]] std::optional<Hunks> shifted() const {
    constexpr std::size_t max_work = std::size_t{4} << 20;
    const std::size_t budget = std::min(8 * (old_size_ + new_size_) + 256, max_work);
    Reach reach;
    std::size_t work = 0;
    for (std::size_t edits = 0; work < budget; ++edits) {
      for (std::size_t removals = 0; removals <= edits; ++removals) {
        std::size_t x = edits == 0 ? 0 : last_edit(reach, edits, removals).x;
        const std::size_t y = x + edits - 2 * removals;
        const std::size_t run = x < old_size_ && y < new_size_ ? common_run(x, y) : 0;
        x += run;
        reach.push_back(x);
        if (x == old_size_ && y + run == new_size_) return trace_back(reach, edits, removals);
        work += 1 + run / 32;
      }
    }
    return std::nullopt;
  }

  /// Grows with what it costs to send the hunks, where paired elements send only what differs.
  [[nodiscard]] std::size_t weight(const Hunks& hunks) const {
    const bool has_parts = after_.shape().kind() != Shape::Kind::scalar;
    std::size_t total = 0;
    for (const Hunk& hunk : hunks) {
      const std::size_t pairs = has_parts ? std::min(hunk.removed, hunk.added) : 0;
      total += 2 + after_.bytes(hunk.after + pairs, hunk.added - pairs).size();
      for (std::size_t i = 0; i < pairs; ++i) {
        total +=
            bytes_that_differ(before_.bytes(hunk.before + i, 1), after_.bytes(hunk.after + i, 1));
      }
    }
    return total;
  }

 private:
  /// For each number of edits, and each number of removals among them, how many old elements they
  /// can get past. The rows of this triangle lie one after another.
  using Reach = std::vector<std::size_t>;

  struct LastEdit {
    bool removes;
    /// How many old elements lie behind, just after the edit.
    std::size_t x;
  };

  static LastEdit last_edit(const Reach& reach, std::size_t edits, std::size_t removals) {
    const std::size_t at = edits * (edits - 1) / 2 + removals;
    const bool removes = removals == edits || (removals != 0 && reach[at - 1] >= reach[at]);
    return {removes, removes ? reach[at - 1] + 1 : reach[at]};
  }

  [[nodiscard]] Hunks trace_back(const Reach& reach, std::size_t edits,
                                 std::size_t removals) const {
    Hunks backwards;
    for (; edits != 0; --edits) {
      const auto [removes, x] = last_edit(reach, edits, removals);
      const std::size_t y = x + edits - 2 * removals;
      backwards.push_back(removes ? Hunk{x - 1, 1, y, 0} : Hunk{x, 0, y - 1, 1});
      removals -= removes ? 1 : 0;
    }
    Hunks hunks;
    std::for_each(backwards.rbegin(), backwards.rend(), [&](Hunk hunk) { append(hunk, hunks); });
    return hunks;
  }

  /// Appends a hunk that counts from the middle's start, or joins it to the one that it touches.
  void append(Hunk hunk, Hunks& hunks) const {
    hunk.before += start_;
    hunk.after += start_;
    if (hunks.empty() || hunks.back().before + hunks.back().removed != hunk.before) {
      return hunks.push_back(hunk);
    }
    hunks.back().removed += hunk.removed;
    hunks.back().added += hunk.added;
  }

  /// The number of equal elements from these places in the middles on.
  [[nodiscard]] std::size_t common_run(std::size_t x, std::size_t y) const {
    const std::size_t most = std::min(old_size_ - x, new_size_ - y);
    return run_length(most, [&](std::size_t skipped, std::size_t count) {
      return same_bytes(before_.bytes(start_ + x + skipped, count),
                        after_.bytes(start_ + y + skipped, count));
    });
  }

  static std::size_t bytes_that_differ(std::span<const std::byte> a, std::span<const std::byte> b) {
    const std::size_t shared = std::min(a.size(), b.size());
    std::size_t count = b.size() - shared;
    for (std::size_t i = 0; i < shared; ++i) count += a[i] != b[i] ? 1 : 0;
    return count;
  }

  const Elements& before_;
  const Elements& after_;
  /// The index at which the middles start, and their sizes.
  std::size_t start_ = 0;
  std::size_t old_size_;
  std::size_t new_size_;
};

}  // namespace

Elements::Elements(PackedView list)
    : shape_(&list.shape().element()),
      size_(list.size()),
      end_(list.bytes().data() + list.bytes().size()),
      stride_(shape_->has_fixed_size() ? shape_->min_bytes() : 0) {
  if (stride_ != 0) return;
  starts_.reserve(size_ + 1);
  for (const PackedView element : list) starts_.push_back(element.bytes().data());
  starts_.push_back(end_);
}

std::optional<Hunks> diff_lists(const Elements& before, const Elements& after,
                                std::size_t max_hunks) {
  constexpr std::size_t negligible_weight = 8;
  const ListComparison comparison(before, after);
  std::optional<Hunks> in_place = comparison.in_place(max_hunks);
  const std::size_t weight = in_place ? comparison.weight(*in_place) : SIZE_MAX;
  if (weight <= negligible_weight) return in_place;
  std::optional<Hunks> shifted = comparison.shifted();
  return shifted && comparison.weight(*shifted) < weight ? std::move(shifted) : std::move(in_place);
}

}  // namespace orrery::server
