#pragma once

#include <absl/container/flat_hash_map.h>

#include <vector>

#include "players/replica_slot.hpp"

namespace orrery::server {

/// Entities' changes from one frame to the next, encoded once for all the players who see them. It
/// keeps a baseline for each entity, as a client that saw everything would. A client whose slot
/// equalled the last baseline gets the same bits, so its encoder need only copy them.
class SharedChanges {
 public:
  /// Where an entity's changes are among the bits. `count` is 0 if it has not changed.
  struct Run {
    std::uint32_t first = 0;
    std::uint32_t count = 0;
  };

  /// Sets the `shared_row` of each row that it takes. `previous` may be null.
  SharedChanges(const PlayerSchema& schema, const ReplicaRows& tables, std::span<EntityRow> rows,
                const SharedChanges* previous);

  /// Whether the changes start from that one's baselines. It must have been alive all the while.
  [[nodiscard]] bool follows(const SharedChanges& other) const { return previous_ == &other; }

  // These take a SlotSource::shared_row.
  [[nodiscard]] Run run(std::size_t row) const { return runs_[row]; }
  [[nodiscard]] const ReplicaSlot& baseline(std::size_t row) const { return baselines_[row]; }

  [[nodiscard]] const BitWriter& bits() const { return bits_; }
  /// The entity must have been among the rows that were taken.
  [[nodiscard]] const ReplicaSlot& baseline_of(Entity entity) const {
    return baselines_[row_by_id_.at(entity.id())];
  }

 private:
  /// It is only compared, and may be gone.
  const SharedChanges* previous_;
  std::vector<Run> runs_;
  BitWriter bits_;
  std::vector<ReplicaSlot> baselines_;
  absl::flat_hash_map<std::uint64_t, std::uint16_t> row_by_id_;
};

}  // namespace orrery::server
