// What the tick thread captures for players, and their sockets' threads encode.
#pragma once

#include <absl/container/flat_hash_set.h>

#include <bitset>
#include <memory>

#include "players/shared_changes.hpp"
#include "views/frame_queue.hpp"
#include "views/position_scan.hpp"

namespace orrery::server {

/// The one copy that a small world's players share of all that is in anybody's range.
struct SharedRange {
  /// `view` holds some of the `scanned` entities.
  SharedRange(const PlayerSchema& schema, Frame::Content view, std::span<const Entity> scanned);

  Frame::Content content;
  ReplicaRows tables;
  /// By the row of the scan. One that is in nobody's range has no table.
  std::vector<EntityRow> rows;
  /// Null if too few players see the same entities.
  std::shared_ptr<const SharedChanges> changes;
};

/// What all the frames of one tick share. Each view holds only the types of its own audience.
struct SharedFrame {
  struct Row {
    const ReplicaTable* table;
    std::uint32_t row;
  };

  /// `own_view` holds every player's own entities, and `everywhere_view` the resources too.
  SharedFrame(std::shared_ptr<const PlayerSchema> given, std::uint64_t at, Frame::Content own_view,
              Frame::Content everywhere_view);

  std::shared_ptr<const PlayerSchema> schema;
  std::uint64_t tick;
  Frame::Content own_content;
  Frame::Content everywhere_content;

  ReplicaRows own;
  absl::flat_hash_map<std::uint64_t, Row> own_rows;
  ReplicaRows everywhere;
  ReplicaTable resources;
  /// Null if each player has its own copy of what is in range.
  std::unique_ptr<const SharedRange> range;
};

/// What the game's rules hide from one player. The resources are under the null entity's id.
struct Hidden {
  absl::flat_hash_set<std::uint64_t> entities;
  absl::flat_hash_map<std::uint64_t, std::bitset<host::max_shown_types>> types;

  [[nodiscard]] bool empty() const { return entities.empty() && types.empty(); }
};

struct PlayerFrame {
  std::shared_ptr<const SharedFrame> shared;
  Entity controlled;
  /// The entities that it owns, and the controlled one, in ascending order.
  std::vector<Entity> own;
  /// The number of the player's last input.
  std::uint64_t applied = 0;
  /// The entities in range are either these rows of `shared->range`, or the view after them.
  std::vector<PositionScan::Row> rows_in_range{};
  Frame::Content nearby{};
  Hidden hidden{};

  /// Makes `nearby.copy`, if that was left for later. It may throw RESOURCE_EXHAUSTED.
  void materialize() {
    if (nearby.materialize) nearby.copy = std::exchange(nearby.materialize, nullptr)();
  }
};

}  // namespace orrery::server
