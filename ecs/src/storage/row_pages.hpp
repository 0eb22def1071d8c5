#pragma once

#include <vector>

#include "orrery/detail/locator.hpp"
#include "schema/refusals.hpp"

namespace orrery::detail {

/// Gives out the pages of row numbers that a Locator looks up.
class RowPages {
 public:
  explicit RowPages(Locator& locator) : locator_(locator) { locator_.pages = pages_.data(); }

  /// Returns the location of the row at `first`.
  [[nodiscard]] std::uint32_t open(Place first) {
    if (free_.empty()) {
      if (pages_.size() > UINT32_MAX / Locator::rows_a_page) {
        throw over_limit("the world has too many chunks; raise chunk_bytes");
      }
      free_.push_back(static_cast<std::uint32_t>(pages_.size()) * Locator::rows_a_page);
      pages_.emplace_back();
      locator_.pages = pages_.data();
    }
    const std::uint32_t location = free_.back();
    free_.pop_back();
    pages_[location / Locator::rows_a_page] = first;
    return location;
  }

  void close(std::uint32_t location) { free_.push_back(location); }

 private:
  Locator& locator_;
  std::vector<Place> pages_{Place{}};
  std::vector<std::uint32_t> free_;
};

}  // namespace orrery::detail
