#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "storage/undo_log.hpp"
#include "world/observers.hpp"

namespace orrery::detail {

/// Applies changes to entities immediately, and notifies observers: after an addition, and before a
/// removal. Except in the spawn functions, the given entities must be alive, and may repeat. A
/// spawn or a set that a unique index refuses throws, and changes nothing.
///
/// In a transaction the changes go through the undo log, and observers wait for the commit.
class ImmediateMutations {
 public:
  ImmediateMutations(Storage& storage, UndoLog& undo_log, Observers& observers)
      : storage_(storage), undo_log_(undo_log), observers_(observers) {}

  [[nodiscard]] Entity reserve() {
    return undo_log_.recording ? undo_log_.reserve() : storage_.entities.reserve();
  }
  /// Gives up a reserved entity.
  void abandon(Entity entity) {
    undo_log_.recording ? undo_log_.abandon(entity) : storage_.release(entity);
  }
  /// Spawns entities that are reserved and distinct.
  void spawn(std::span<const Entity> entities, std::span<const ComponentRef> refs);
  /// Spawns new entities, and writes their handles to `entities`.
  void spawn_new(std::span<Entity> entities, std::span<const ComponentRef> refs);
  /// Adds or overwrites components.
  void set(std::span<const Entity> entities, std::span<const ComponentRef> refs);
  /// Acts as `set`, for part of a write that the unique indexes have allowed as a whole. Entity i
  /// gets row `first_row + i` of `refs`.
  void set_unchecked(std::span<const Entity> entities, std::span<const ComponentRef> refs,
                     std::size_t first_row);
  /// Removes a component, or a relation to any target.
  void remove(std::span<const Entity> entities, const Type& type);
  void relate(Entity source, Entity target, const ComponentRef& ref);
  void unrelate(Entity source, Entity target, const Type& type);

 private:
  /// The entities that are about to gain `type`. They are in `selected_`, from the previous group's
  /// `end` to this one's.
  struct AddedGroup {
    const Type* type;
    std::size_t end;
  };

  void finish_spawn(std::span<const Entity> entities, std::span<const ComponentRef> refs);
  [[nodiscard]] bool is_first_observed_ref(std::span<const ComponentRef> refs,
                                           const ComponentRef& ref) const;
  /// Appends to `selected_`, without duplicates, the entities that have the type or, if `holding`
  /// is false, those that lack it.
  void select_entities(std::span<const Entity> entities, const Type& type, bool holding);
  /// These two remove from `selected_`, and the links in `links_`.
  void remove_component(const Type& type);
  void remove_links(const Type& type);

  Storage& storage_;
  UndoLog& undo_log_;
  Observers& observers_;
  std::vector<Entity> selected_;
  std::vector<AddedGroup> added_groups_;
  std::vector<RelationEntry*> links_;
};

}  // namespace orrery::detail
