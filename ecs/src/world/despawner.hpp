#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "storage/storage.hpp"
#include "world/observers.hpp"

namespace orrery::detail {

/// Despawns now. All the victims are found first, and all observers are told while the victims can
/// still be read, so each dies once and notifies once however they are related.
class Despawner {
 public:
  struct Result {
    /// Cascades included.
    std::size_t despawned = 0;
    /// Of those asked for: the dead, and those that an earlier one took along.
    std::size_t skipped = 0;
  };

  Despawner(Storage& storage, Observers& observers) : storage_(storage), observers_(observers) {}

  Result despawn(std::span<const Entity> entities);
  /// How many would die. An observer may ask this in the middle of a despawn.
  [[nodiscard]] std::size_t count_with_cascades(std::span<const Entity> entities);

 private:
  /// The links in `links_` up to `end`, from where the last group ended.
  struct LinkGroup {
    RelationStore* store;
    Cause cause;
    std::size_t end;
  };

  Result despawn_unobserved(std::span<const Entity> entities);
  /// Leaves the victims marked.
  Result collect_with_cascades(std::span<const Entity> entities, std::vector<Entity>& despawned);
  void find_links();
  void notify_components();
  template <class Visit>
  void each_link_group(Visit visit);

  Storage& storage_;
  Observers& observers_;
  std::vector<Entity> despawned_;
  std::vector<Entity> counted_;
  std::vector<RelationEntry*> links_;
  std::vector<LinkGroup> link_groups_;
  std::vector<const Type*> observed_;
  std::vector<Entity> holders_;
};

}  // namespace orrery::detail
