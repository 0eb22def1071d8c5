#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "storage/storage.hpp"
#include "world/observers.hpp"

namespace orrery::detail {

/// Changes entities now, and tells the observers: after an addition, and before a removal. The
/// entities that it is given are alive, and may repeat.
class ImmediateMutations {
 public:
  ImmediateMutations(Storage& storage, Observers& observers)
      : storage_(storage), observers_(observers) {}

  /// These are reserved instead, and distinct.
  void spawn(std::span<const Entity> entities, std::span<const ComponentRef> refs);
  /// Fills in their handles.
  void spawn_new(std::span<Entity> entities, std::span<const ComponentRef> refs);
  /// The first entity gets the parts' `first_row`.
  void set(std::span<const Entity> entities, std::span<const ComponentRef> refs,
           std::size_t first_row = 0);
  /// A component, or a relation to any target.
  void remove(std::span<const Entity> entities, const Type& type);
  void relate(Entity source, Entity target, const ComponentRef& ref);
  void unrelate(Entity source, Entity target, const Type& type);

 private:
  /// The entities in `picked_` up to `end`, from where the last group ended, are to gain `type`.
  struct AddedGroup {
    const Type* type;
    std::size_t end;
  };

  void finish_spawn(std::span<const Entity> entities, std::span<const ComponentRef> refs);
  [[nodiscard]] bool is_first_observed_ref(std::span<const ComponentRef> refs,
                                           const ComponentRef& ref) const;
  /// Adds to `picked_`, once each, those that hold the type, or those that do not.
  void select_entities(std::span<const Entity> entities, const Type& type, bool holding);
  void remove_links(const Type& type);

  Storage& storage_;
  Observers& observers_;
  std::vector<Entity> selected_;
  std::vector<AddedGroup> added_groups_;
  std::vector<RelationEntry*> links_;
};

}  // namespace orrery::detail
