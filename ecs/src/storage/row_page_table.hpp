#pragma once

#include <vector>

#include "orrery/detail/entity_locator.hpp"
#include "schema/errors.hpp"

namespace orrery::detail {

/// Allocates the pages of global row numbers that an EntityLocator resolves.
class RowPageTable {
 public:
  explicit RowPageTable(EntityLocator& locator) : locator_(locator) {
    locator_.pages = pages_.data();
  }

  /// Allocates a page that starts at the row `first`, and returns that row's global number.
  [[nodiscard]] std::uint32_t allocate(EntityLocation first) {
    if (free_.empty()) {
      if (pages_.size() > UINT32_MAX / EntityLocator::rows_per_page) {
        throw limit_exceeded("the world has too many chunks; raise chunk_bytes");
      }
      free_.push_back(static_cast<std::uint32_t>(pages_.size()) * EntityLocator::rows_per_page);
      pages_.emplace_back();
      locator_.pages = pages_.data();
    }
    const std::uint32_t global_row = free_.back();
    free_.pop_back();
    pages_[global_row / EntityLocator::rows_per_page] = first;
    return global_row;
  }

  void free(std::uint32_t global_row) { free_.push_back(global_row); }

 private:
  EntityLocator& locator_;
  std::vector<EntityLocation> pages_{EntityLocation{}};
  std::vector<std::uint32_t> free_;
};

}  // namespace orrery::detail
