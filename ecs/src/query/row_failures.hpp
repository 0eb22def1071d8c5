#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <utility>

#include "orrery/detail/iter_context.hpp"

namespace orrery::detail {

/// Catches what the rows of one job throw, so that the job's other rows still get their turn.
class RowFailures {
 public:
  /// A job ends at this many throws, since each costs as much as thousands of rows. The bound is
  /// for each job, because one that jobs shared would be spent in an order that depends on timing.
  /// It is part of the stored format.
  static constexpr std::uint32_t max_throws = 64;

  /// Calls `body(rows)`, and after a throw calls it again for the rows that follow the culprit.
  /// Calls `missed(begin, end)` for the rows that threw or were given up.
  template <class Body, class Missed>
  void run(IterContext rows, Body body, Missed missed) {
    while (rows.begin < rows.end) {
      if (rows.end > given_up_from_) {
        missed(std::max(rows.begin, given_up_from_), rows.end);
        rows.end = given_up_from_;
        continue;
      }
      try {
        return body(std::as_const(rows));
      } catch (...) {
        const std::optional<std::uint32_t> row = std::exchange(throwing_row_, std::nullopt);
        const std::uint32_t end = row ? *row + 1 : rows.end;
        note(*rows.chunk, row.value_or(rows.begin), end);
        missed(row.value_or(rows.begin), end);
        rows.begin = end;
      }
    }
  }

  /// Says which row the exception in flight came from. Without it, the whole call counts as failed.
  void set_throwing_row(std::uint32_t row) { throwing_row_ = row; }

  [[nodiscard]] std::uint32_t throws() const { return throws_; }
  [[nodiscard]] bool gave_up() const { return throws_ >= max_throws; }
  /// The message of the lowest row that threw, with its entity.
  [[nodiscard]] const std::string& message() const { return message_; }

 private:
  void note(const ChunkHeader& chunk, std::uint32_t begin, std::uint32_t end);

  std::optional<std::uint32_t> throwing_row_;
  std::uint32_t throws_ = 0;
  /// Predicates run ahead of the callable, so rows before this one may still be due their turn.
  std::uint32_t given_up_from_ = std::numeric_limits<std::uint32_t>::max();
  std::uint32_t lowest_row_ = 0;
  std::string message_;
};

}  // namespace orrery::detail
