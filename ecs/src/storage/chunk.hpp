#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "orrery/detail/block.hpp"
#include "schema/layout.hpp"
#include "storage/change_clock.hpp"

namespace orrery::detail {

class Archetype;

/// Something that a reader follows, and for which rows are therefore stamped.
struct Track {
  enum class Of : std::uint8_t { changes, additions };

  const Type* type;
  Of of;

  friend bool operator==(const Track&, const Track&) = default;
};

struct Stamps {
  std::vector<std::uint32_t> rows;
  /// No row's is later. The jobs that share a chunk may all set it, to the same value.
  std::uint32_t newest = ChangeClock::long_ago;

  void mark(std::uint32_t row, std::uint32_t count, std::uint32_t now) {
    std::fill_n(rows.begin() + row, count, now);
    std::atomic_ref(newest).store(now, std::memory_order_relaxed);
  }
};

struct Chunk : Block {
  Archetype* archetype = nullptr;
  /// The location of each page's first row.
  std::vector<std::uint32_t> pages;
  /// One for each of the archetype's tracks. A loop may hold on to one while another is added.
  std::vector<std::unique_ptr<Stamps>> stamps;
  /// How many of the archetype's rows come before it.
  std::size_t rows_before = 0;

  [[nodiscard]] std::uint32_t location_of(std::uint32_t row) const {
    return pages[row / Locator::rows_a_page] + row % Locator::rows_a_page;
  }
  [[nodiscard]] std::byte* cell(const Type& type, const FieldLayout& field, std::size_t row) const {
    return data + std::size_t{capacity} * (prefixes[type.id()] + field.prefix) + row * field.bytes;
  }
  /// Null if nobody follows it.
  [[nodiscard]] Stamps* stamps_of(Track track) const;
};

/// Rows next to each other.
struct Run {
  Chunk* chunk = nullptr;
  std::uint32_t row = 0;
  std::uint32_t count = 1;
};

/// The columns that a row takes along from one archetype to another, or within one. Those of one
/// width that lie together are a stretch, which is copied in one tight loop.
class CellCopier {
 public:
  /// The prefixes are as in a Block.
  void add(std::uint32_t from_prefix, std::uint32_t to_prefix, std::uint32_t width) {
    if (!stretches_.empty()) {
      Stretch& last = stretches_.back();
      const std::uint32_t bytes = last.count * last.width;
      if (last.width == width && last.from_prefix + bytes == from_prefix &&
          last.to_prefix + bytes == to_prefix) {
        ++last.count;
        return;
      }
    }
    stretches_.push_back({from_prefix, to_prefix, width, 1});
  }

  [[gnu::always_inline]] void copy(const Chunk& from, std::size_t from_row, const Chunk& to,
                                   std::size_t to_row) const {
    for (const Stretch& stretch : stretches_) {
      if (stretch.width == 4) [[likely]] {
        stretch.copy<std::uint32_t>(from, from_row, to, to_row);
      } else {
        stretch.copy_any(from, from_row, to, to_row);
      }
    }
  }

 private:
  struct Stretch {
    std::uint32_t from_prefix;
    std::uint32_t to_prefix;
    std::uint32_t width;
    std::uint32_t count;

    template <class Bits>
    [[gnu::always_inline]] void copy(const Chunk& from, std::size_t from_row, const Chunk& to,
                                     std::size_t to_row) const {
      const std::size_t from_step = from.capacity;
      const std::size_t to_step = to.capacity;
      const std::byte* in = from.data + from_step * from_prefix + from_row * sizeof(Bits);
      std::byte* out = to.data + to_step * to_prefix + to_row * sizeof(Bits);
      std::uint32_t left = count;
      do {
        std::memcpy(out, in, sizeof(Bits));
        in += from_step * sizeof(Bits);
        out += to_step * sizeof(Bits);
      } while (--left != 0);
    }

    [[gnu::noinline]] void copy_any(const Chunk& from, std::size_t from_row, const Chunk& to,
                                    std::size_t to_row) const {
      visit_width(width, [&]<class Bits>(Tag<Bits>) { copy<Bits>(from, from_row, to, to_row); });
    }
  };

  std::vector<Stretch> stretches_;
};

}  // namespace orrery::detail
