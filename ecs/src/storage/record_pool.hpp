#pragma once

#include <algorithm>
#include <cstddef>
#include <new>
#include <type_traits>
#include <vector>

#include "schema/layout.hpp"
#include "storage/page_allocator.hpp"

namespace orrery::detail {

/// A pool of records with stable addresses, each directly preceded by a Header. The pool's owner
/// must destroy the records.
template <class Header>
class RecordPool {
  static_assert(std::is_trivially_destructible_v<Header>);

 public:
  explicit RecordPool(const Layout& layout)
      : layout_(layout),
        alignment_(std::max(layout.alignment(), alignof(Header))),
        record_offset_(round_up(sizeof(Header), alignment_)),
        stride_(round_up(record_offset_ + layout.size(), alignment_)) {}

  [[nodiscard]] static void* record_of(Header& header) { return &header + 1; }
  [[nodiscard]] static Header& header_of(void* record) { return static_cast<Header*>(record)[-1]; }

  [[nodiscard]] bool has_room() const { return free_count_ != 0; }
  /// Allocates a header and an uninitialised record, in which the caller must construct the value.
  /// `has_room()` must be true.
  Header& make_raw(const Header& header) { return *new (free_[--free_count_]) Header(header); }
  Header& make(const Header& header, const void* record) {
    if (!has_room()) add_page();
    Header& made = make_raw(header);
    layout_.copy(record_of(made), record);
    return made;
  }

  void destroy(Header& header) noexcept {
    layout_.destroy(record_of(header));
    release(&header);
  }

  /// Returns memory to the free list. Its value must be destroyed already, or need no destructor.
  void release(void* memory) noexcept { free_[free_count_++] = memory; }

 private:
  static constexpr std::size_t max_page_bytes = std::size_t{64} << 10;

  [[gnu::noinline]] void add_page() {
    const std::size_t count =
        std::clamp<std::size_t>(max_page_bytes / stride_, 1, std::max<std::size_t>(capacity_, 8));
    auto* const page = static_cast<std::byte*>(pages_.allocate(count * stride_, alignment_));
    free_.resize(capacity_ + count);
    for (std::size_t i = count; i-- > 0;)
      release(page + i * stride_ + record_offset_ - sizeof(Header));
    capacity_ += count;
  }

  const Layout& layout_;
  std::size_t alignment_;
  std::size_t record_offset_;
  std::size_t stride_;
  PageAllocator pages_;
  std::size_t capacity_ = 0;
  /// The free list is the first `free_count_` elements. There is one for every record, so `release`
  /// never allocates.
  std::vector<void*> free_;
  std::size_t free_count_ = 0;
};

}  // namespace orrery::detail
