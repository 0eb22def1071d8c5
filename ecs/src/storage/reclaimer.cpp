#include "storage/reclaimer.hpp"

#include <algorithm>
#include <bit>

namespace orrery::detail {

void Reclaimer::add(SparseStore& store) { watermarks_.push_back({&store, open_.number}); }

void Reclaimer::add_to_epoch(Entity entity) {
  const std::size_t word = entity.index() / 64;
  std::uint32_t& position = open_pages_.at(word / words_per_page);
  if (position == 0) {
    open_.pages.push_back({word - word % words_per_page, {}});
    position = static_cast<std::uint32_t>(open_.pages.size());
  }
  open_.pages[position - 1].words[word % words_per_page] |= std::uint64_t{1} << entity.index() % 64;
}

void Reclaimer::reclaim(std::size_t budget) {
  // While despawns outpace the budget, they accumulate in the open epoch. Otherwise sealed epochs
  // would pile up without bound.
  constexpr std::size_t max_sealed = 64;
  if (!open_.pages.empty() && sealed_.size() < max_sealed) seal();
  if (sealed_.empty()) return;
  // The stores take turns to go first, so that one cannot spend every tick's budget.
  std::ranges::rotate(watermarks_, watermarks_.begin() + 1);
  std::uint64_t oldest_needed = open_.number;
  for (Watermark& watermark : watermarks_) {
    advance(watermark, budget);
    oldest_needed = std::min(oldest_needed, watermark.epoch);
  }
  while (!sealed_.empty() && sealed_.front().number < oldest_needed) {
    spare_.splice(spare_.begin(), sealed_, sealed_.begin());
  }
  spare_.resize(std::min<std::size_t>(spare_.size(), 2));
}

void Reclaimer::seal() {
  for (const Page& page : open_.pages) open_pages_[page.first_word / words_per_page] = 0;
  if (spare_.empty()) spare_.emplace_back();
  sealed_.splice(sealed_.end(), spare_, spare_.begin());
  std::swap(sealed_.back(), open_);
  open_.number = sealed_.back().number + 1;
  open_.pages.clear();
  open_.pages.reserve(sealed_.back().pages.size());
}

void Reclaimer::advance(Watermark& watermark, std::size_t& budget) {
  SparseStore& store = *watermark.store;
  for (const Epoch& epoch : sealed_) {
    if (epoch.number < watermark.epoch) continue;
    for (; watermark.page < epoch.pages.size() && store.size() != 0; ++watermark.page) {
      if (!sweep(store, epoch.pages[watermark.page], budget)) return;
    }
    watermark = {&store, epoch.number + 1};
  }
}

bool Reclaimer::sweep(SparseStore& store, const Page& page, std::size_t& budget) {
  // Most pages hold none of a store's members, and this test finds that out from one cache line.
  const auto members = store.members().words<words_per_page>(page.first_word);
  std::uint64_t any = 0;
  for (std::size_t i = 0; i < words_per_page; ++i) any |= page.words[i] & members[i];
  for (std::size_t i = 0; any != 0 && i < words_per_page; ++i) {
    const std::size_t word = page.first_word + i;
    for (std::uint64_t bits = page.words[i] & members[i]; bits != 0; bits &= bits - 1) {
      SparseEntry& entry =
          *store.at(static_cast<std::uint32_t>(word * 64 + std::countr_zero(bits)));
      // The slot may have a new owner by now, with a value of its own.
      if (entities_.alive(entry.owner)) continue;
      if (budget == 0) return false;
      --budget;
      store.erase(entry);
    }
  }
  return true;
}

}  // namespace orrery::detail
