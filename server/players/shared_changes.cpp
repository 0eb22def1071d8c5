#include "players/shared_changes.hpp"

namespace orrery::server {
namespace {

/// The tick thread encodes no more than this, and leaves the other rows to each player's encoder.
constexpr std::size_t max_shared_bits = std::size_t{8} << 18;

}  // namespace

SharedChanges::SharedChanges(const PlayerSchema& schema, const ReplicaRows& tables,
                             std::span<EntityRow> rows, const SharedChanges* previous)
    : previous_(previous) {
  runs_.reserve(rows.size());
  baselines_.reserve(rows.size());
  row_by_id_.reserve(rows.size());
  for (auto& [entity, source] : rows) {
    if (bits_.position() > max_shared_bits) break;
    // Links differ with what each player may see, and a large value would hold up the tick.
    if (source.table == nullptr || source.table->has_large_value(source.row) ||
        tables.links_by_source.contains(entity.id())) {
      continue;
    }
    source.shared_row = static_cast<std::uint16_t>(baselines_.size());
    row_by_id_[entity.id()] = source.shared_row;
    const bool is_known = previous != nullptr && previous->row_by_id_.contains(entity.id());
    ReplicaSlot& baseline = is_known ? baselines_.emplace_back(previous->baseline_of(entity))
                                     : baselines_.emplace_back();
    const std::size_t first = bits_.position();
    if (!baseline.write_changes(bits_, {}, schema, source)) bits_.rewind(first);
    runs_.push_back(
        {static_cast<std::uint32_t>(first), static_cast<std::uint32_t>(bits_.position() - first)});
  }
}

}  // namespace orrery::server
