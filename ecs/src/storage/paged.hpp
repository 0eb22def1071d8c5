#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <vector>

namespace orrery::detail {

/// An array by entity index, whose pages are made as they are needed. Growing it moves nothing, so
/// it never stalls a tick.
template <class T, std::size_t PageSize = 1024>
class Paged {
 public:
  /// A zero where there is no page.
  [[nodiscard]] const T& get(std::size_t index) const {
    const std::size_t page = index / PageSize;
    return page < pages_.size() && pages_[page] ? (*pages_[page])[index % PageSize] : zero;
  }

  /// Makes the page if need be.
  T& at(std::size_t index) {
    const std::size_t page = index / PageSize;
    if (page >= pages_.size()) pages_.resize(page + 1);
    if (!pages_[page]) pages_[page] = std::make_unique<Page>();
    return (*this)[index];
  }

  /// Its page must exist.
  T& operator[](std::size_t index) { return (*pages_[index / PageSize])[index % PageSize]; }

  /// Visits the elements of the pages that exist.
  template <class Visit>
  void each(Visit visit) const {
    for (const auto& page : pages_) {
      if (!page) continue;
      for (const T& element : *page) visit(element);
    }
  }

 private:
  using Page = std::array<T, PageSize>;
  static constexpr T zero{};

  std::vector<std::unique_ptr<Page>> pages_;
};

}  // namespace orrery::detail
