#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <new>
#include <type_traits>
#include <vector>

#include "storage/page_allocator.hpp"

namespace orrery::detail {

/// A sparse array by entity index, whose pages are allocated on demand. Growth moves no elements,
/// so it never stalls a tick.
template <class T, std::size_t PageSize = 1024>
class PagedArray {
  static_assert(std::is_trivially_destructible_v<T>);

 public:
  /// Returns the element, or a zero if its page does not exist. It has no branch.
  [[nodiscard]] const T& get(std::size_t index) const {
    return (*table_[std::min(index / PageSize, last_)])[index % PageSize];
  }

  /// Returns the element, and allocates its page if needed.
  T& at(std::size_t index) {
    const std::size_t page = index / PageSize;
    if (table_[std::min(page, last_)] == &zeros) add_page(page);
    return (*this)[index];
  }

  /// Returns null if the element's page does not exist.
  [[nodiscard]] T* find(std::size_t index) {
    if (index / PageSize >= last_ || table_[index / PageSize] == &zeros) return nullptr;
    return &(*this)[index];
  }
  /// The element's page must exist.
  T& operator[](std::size_t index) { return (*table_[index / PageSize])[index % PageSize]; }

 private:
  using Page = std::array<T, PageSize>;

  [[gnu::noinline]] void add_page(std::size_t page) {
    table_.resize(std::max(table_.size(), page + 2), &zeros);
    last_ = table_.size() - 1;
    table_[page] = new (pages_.allocate(sizeof(Page), alignof(Page))) Page();
  }

  /// Stands in for the pages that do not exist, and is never written.
  static inline Page zeros{};

  /// The page table. Its last entry, at `last_`, is always `zeros`, which serves every index beyond
  /// the end.
  std::vector<Page*> table_{&zeros};
  std::size_t last_ = 0;
  PageAllocator pages_;
};

}  // namespace orrery::detail
