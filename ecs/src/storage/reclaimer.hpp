#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <list>
#include <vector>

#include "storage/entity_index.hpp"
#include "storage/sparse_store.hpp"

namespace orrery::detail {

/// Destroys the sparse components of dead entities, some time after the despawn.
///
/// An epoch is the set of slots that were despawned in some period. A despawn only sets its slot's
/// bit in the open epoch, so its cost does not depend on the number of sparse types. Each tick
/// seals the open epoch. Each store then works through the sealed epochs after its watermark,
/// intersecting them with its members, until the tick's budget is spent. An epoch that every store
/// has finished is reused.
class Reclaimer {
 public:
  explicit Reclaimer(const EntityIndex& entities) : entities_(entities) {}

  void add(SparseStore& store);
  void note_despawn(Entity entity) {
    if (!watermarks_.empty()) add_to_epoch(entity);
  }
  /// Seals the open epoch, and destroys at most `budget` values.
  void reclaim(std::size_t budget);

  /// Returns false only if no store holds a dead entity's value.
  [[nodiscard]] bool may_have_stale_values() const {
    return !sealed_.empty() || !open_.pages.empty();
  }
  /// Returns false only if no store can hold a dead entity's value in the slot.
  [[nodiscard]] bool may_have_stale_value(std::uint32_t index) const {
    if (!sealed_.empty()) return true;
    const std::uint32_t position = open_pages_.get(index / 64 / words_per_page);
    return position != 0 &&
           (open_.pages[position - 1].words[index / 64 % words_per_page] >> index % 64 & 1) != 0;
  }
  [[nodiscard]] std::size_t sealed_epochs() const { return sealed_.size(); }

 private:
  static constexpr std::size_t words_per_page = 8;

  /// The despawn bits of 512 consecutive slots.
  struct Page {
    std::size_t first_word;
    std::array<std::uint64_t, words_per_page> words;
  };
  /// The slots that were despawned between two seals.
  struct Epoch {
    std::uint64_t number = 0;
    /// Only the pages that have a bit set are stored.
    std::vector<Page> pages;
  };
  /// A store's progress: the first epoch and page that it has not finished.
  struct Watermark {
    SparseStore* store;
    std::uint64_t epoch;
    std::size_t page = 0;
  };

  void add_to_epoch(Entity entity);
  void seal();
  void advance(Watermark& watermark, std::size_t& budget);
  /// Destroys the store's stale values in the page. Returns false if the budget ran out first.
  bool sweep(SparseStore& store, const Page& page, std::size_t& budget);

  const EntityIndex& entities_;
  std::vector<Watermark> watermarks_;
  Epoch open_;
  /// Maps a page's number to 1 + its index in `open_.pages`, or to 0 if it is not there.
  PagedArray<std::uint32_t> open_pages_;
  std::list<Epoch> sealed_;
  std::list<Epoch> spare_;
};

}  // namespace orrery::detail
