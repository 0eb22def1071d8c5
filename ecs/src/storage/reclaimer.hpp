// Destroys the sparse components of the dead, some time after their death.
//
// A despawn only sets its slot's bit in the open epoch, so its cost does not depend on how many
// sparse types there are. Each tick seals that epoch. Each store has a watermark, and goes through
// the epochs beyond it, intersecting them with its members, until the tick's budget is spent. An
// epoch that every store has passed is used again.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <list>
#include <vector>

#include "storage/entity_index.hpp"
#include "storage/sparse_store.hpp"

namespace orrery::detail {

class Reclaimer {
 public:
  explicit Reclaimer(const EntityIndex& entities) : entities_(entities) {}

  void add(SparseStore& store);
  void note_despawn(Entity entity) {
    if (!watermarks_.empty()) add_to_epoch(entity);
  }
  /// Seals the open epoch, and destroys at most `budget` values.
  void reclaim(std::size_t budget);

  /// False if no store can have a zombie in the slot.
  [[nodiscard]] bool may_have_stale_value(std::uint32_t index) const {
    if (!sealed_.empty()) return true;
    const std::uint32_t position = open_pages_.get(index / 64 / words_per_page);
    return position != 0 &&
           (open_.pages[position - 1].words[index / 64 % words_per_page] >> index % 64 & 1) != 0;
  }
  [[nodiscard]] std::size_t sealed_epochs() const { return sealed_.size(); }

 private:
  static constexpr std::size_t words_per_page = 8;

  struct Page {
    std::size_t first_word;
    std::array<std::uint64_t, words_per_page> words;
  };
  struct Epoch {
    std::uint64_t number = 0;
    /// Only those with a bit set.
    std::vector<Page> pages;
  };
  /// The first page that a store has not passed.
  struct Watermark {
    SparseStore* store;
    std::uint64_t epoch;
    std::size_t page = 0;
  };

  void add_to_epoch(Entity entity);
  void seal();
  void advance(Watermark& watermark, std::size_t& budget);
  /// Returns whether it got to the end of the page.
  bool sweep(SparseStore& store, const Page& page, std::size_t& budget);

  const EntityIndex& entities_;
  std::vector<Watermark> watermarks_;
  Epoch open_;
  /// By a page's number, 1 + its place in the open epoch.
  PagedArray<std::uint32_t> open_pages_;
  std::list<Epoch> sealed_;
  std::list<Epoch> spare_;
};

}  // namespace orrery::detail
