#include "watch/haul.hpp"

#include <algorithm>

namespace orrery::server {
namespace {

std::vector<const Sheet*> sheets_of(std::span<const Haul::Shard> shards) {
  std::vector<const Sheet*> sheets(shards.size());
  std::ranges::transform(shards, sheets.begin(), [](const auto& shard) { return &shard.sheet; });
  return sheets;
}

std::uint32_t first_row(const Haul::Shard& shard, std::size_t net) {
  return net == 0 ? 0 : shard.ends[net - 1];
}

}  // namespace

Haul::Haul(const World& world, std::vector<Shard> shards, std::vector<std::uint32_t> nearest,
           std::size_t row_bytes, Budget& budget)
    : shards_(std::move(shards)), nearest_(std::move(nearest)), reader_(world, sheets_of(shards_)) {
  for (const Shard& shard : shards_) bytes_ += shard.sheet.size() * row_bytes;
  lease_ = budget.overdraw(bytes_);
}

std::size_t Haul::hits(std::size_t net) const {
  std::size_t rows = 0;
  for (const Shard& shard : shards_) rows += shard.ends[net] - first_row(shard, net);
  return rows;
}

std::size_t Haul::count(std::size_t net) const {
  return nearest_[net] == 0 ? hits(net) : std::min<std::size_t>(hits(net), nearest_[net]);
}

std::vector<Entity> Haul::tickets(std::size_t net) const {
  const std::size_t kept = count(net);
  const bool too_many = hits(net) > kept;
  std::vector<Entity> all;
  all.reserve(hits(net));
  std::vector<std::pair<double, Entity>> ranks;
  for (std::uint32_t number = 0; number < shards_.size(); ++number) {
    const Shard& shard = shards_[number];
    for (std::uint32_t row = first_row(shard, net); row < shard.ends[net]; ++row) {
      all.push_back(SheetReader::ticket(number, row));
      if (too_many) ranks.emplace_back(shard.distances[row], reader_.entity_of(all.back()));
    }
  }
  if (!too_many) return all;

  auto sorted = ranks;
  const auto last_kept = sorted.begin() + static_cast<std::ptrdiff_t>(kept) - 1;
  std::ranges::nth_element(sorted, last_kept);
  std::vector<Entity> nearest;
  nearest.reserve(kept);
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (ranks[i] <= *last_kept) nearest.push_back(all[i]);
  }
  return nearest;
}

}  // namespace orrery::server
