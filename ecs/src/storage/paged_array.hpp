#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <memory>
#include <vector>

namespace orrery::detail {

/// An array by entity index, whose pages are made as they are needed. Growing it moves nothing, so
/// it never stalls a tick.
template <class T, std::size_t PageSize = 1024>
class PagedArray {
 public:
  /// A zero where there is no page. It takes no branch.
  [[nodiscard]] const T& get(std::size_t index) const {
    return (*table_[std::min(index / PageSize, last_)])[index % PageSize];
  }

  /// Makes the page if need be.
  T& at(std::size_t index) {
    const std::size_t page = index / PageSize;
    if (table_[std::min(page, last_)] == &zeros) add_page(page);
    return (*this)[index];
  }

  /// Null where there is no page.
  [[nodiscard]] T* find(std::size_t index) {
    if (index / PageSize >= last_ || table_[index / PageSize] == &zeros) return nullptr;
    return &(*this)[index];
  }
  /// Its page must exist.
  T& operator[](std::size_t index) { return (*table_[index / PageSize])[index % PageSize]; }

  /// Visits the elements of the pages that exist.
  template <class Visit>
  void each(Visit visit) const {
    for (const Page* page : table_) {
      if (page == &zeros) continue;
      for (const T& element : *page) visit(element);
    }
  }

 private:
  using Page = std::array<T, PageSize>;

  [[gnu::noinline]] void add_page(std::size_t page) {
    table_.resize(std::max(table_.size(), page + 2), &zeros);
    last_ = table_.size() - 1;
    table_[page] = pages_.emplace_back(std::make_unique<Page>()).get();
  }

  /// Stands in for the pages that do not exist, and is never written.
  static inline Page zeros{};

  /// Ends with the zeros, at `last_`.
  std::vector<Page*> table_{&zeros};
  std::size_t last_ = 0;
  std::vector<std::unique_ptr<Page>> pages_;
};

}  // namespace orrery::detail
