#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "orrery/scalar.hpp"

namespace orrery::detail {

/// A bump allocator for copies of records, which never move. Its owner destroys the records.
class RecordArena {
 public:
  [[nodiscard]] void* allocate(std::size_t bytes, std::size_t alignment) {
    while (padding(alignment) + bytes > static_cast<std::size_t>(end_ - next_)) [[unlikely]] {
      next_page(bytes + alignment);
    }
    next_ += padding(alignment) + bytes;
    return next_ - bytes;
  }
  /// Frees every record at once, and keeps the pages.
  void clear() {
    pages_used_ = std::min<std::size_t>(pages_used_, 1);
    if (pages_used_ != 0) start_page(pages_[0]);
  }

 private:
  [[nodiscard]] std::size_t padding(std::size_t alignment) const {
    return -reinterpret_cast<std::uintptr_t>(next_) & (alignment - 1);
  }
  void start_page(Bytes& page) {
    next_ = page.data();
    end_ = next_ + page.size();
  }
  [[gnu::noinline]] void next_page(std::size_t min_bytes) {
    if (pages_used_ == pages_.size()) {
      const std::size_t usual = std::size_t{256} << std::min<std::size_t>(pages_.size(), 10);
      pages_.emplace_back(std::max(usual, min_bytes));
    }
    start_page(pages_[pages_used_++]);
  }

  std::vector<Bytes> pages_;
  std::size_t pages_used_ = 0;
  std::byte* next_ = nullptr;
  std::byte* end_ = nullptr;
};

}  // namespace orrery::detail
