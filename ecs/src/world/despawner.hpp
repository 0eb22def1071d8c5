#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "storage/undo_log.hpp"
#include "world/observers.hpp"

namespace orrery::detail {

/// Despawns entities immediately, with their cascades. It collects all the entities first, and
/// notifies observers while those entities can still be read. Each entity is therefore despawned
/// and notified once, however the entities are related.
class Despawner {
 public:
  /// The counts from one batch of despawns.
  struct Result {
    /// The number of entities that were despawned, including cascades.
    std::size_t despawned = 0;
    /// The number of requested entities that were already dead, repeated, or covered by an earlier
    /// one's cascade.
    std::size_t skipped = 0;
  };

  Despawner(Storage& storage, UndoLog& undo_log, Observers& observers)
      : storage_(storage), undo_log_(undo_log), observers_(observers) {}

  Result despawn(std::span<const Entity> entities);
  /// Lists the entities that `despawn` would remove, until the next call. An observer may call this
  /// in the middle of a despawn.
  [[nodiscard]] const std::vector<Entity>& with_cascades(std::span<const Entity> entities);

 private:
  /// Links that are removed from one store for one cause. They are in `links_`, from the previous
  /// group's `end` to this one's.
  struct LinkGroup {
    RelationStore* store;
    Cause cause;
    std::size_t end;
  };

  Result despawn_unobserved(std::span<const Entity> entities);
  /// Lists the live entities and their cascades in `despawned`, and leaves them marked in the
  /// entity index.
  Result collect_with_cascades(std::span<const Entity> entities, std::vector<Entity>& despawned);
  void find_links();
  /// Despawns what was collected through the undo log. Observers wait for the commit.
  void despawn_in_transaction();
  template <class Visit>
  void each_link_group(Visit visit);

  Storage& storage_;
  UndoLog& undo_log_;
  Observers& observers_;
  std::vector<Entity> despawned_;
  std::vector<Entity> listed_;
  std::vector<RelationEntry*> links_;
  std::vector<LinkGroup> link_groups_;
};

}  // namespace orrery::detail
