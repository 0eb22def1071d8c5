#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "storage/storage.hpp"
#include "world/observers.hpp"

namespace orrery::detail {

/// Changes entities now, and tells the observers: after an addition, and before a removal. The
/// entities that it is given are alive, and may repeat.
class Editor {
 public:
  Editor(Storage& storage, Observers& observers) : storage_(storage), observers_(observers) {}

  /// These are reserved instead, and distinct.
  void spawn(std::span<const Entity> entities, std::span<const Part> parts);
  /// Fills in their handles.
  void spawn_new(std::span<Entity> entities, std::span<const Part> parts);
  /// The first entity gets the parts' `first_row`.
  void set(std::span<const Entity> entities, std::span<const Part> parts,
           std::size_t first_row = 0);
  /// A component, or a relation to any target.
  void remove(std::span<const Entity> entities, const Type& type);
  void relate(Entity source, Entity target, const Part& part);
  void unrelate(Entity source, Entity target, const Type& type);

 private:
  /// The entities in `picked_` up to `end`, from where the last group ended, are to gain `type`.
  struct Gain {
    const Type* type;
    std::size_t end;
  };

  void finish_spawn(std::span<const Entity> entities, std::span<const Part> parts);
  [[nodiscard]] bool first_observed(std::span<const Part> parts, const Part& part) const;
  /// Adds to `picked_`, once each, those that hold the type, or those that do not.
  void pick(std::span<const Entity> entities, const Type& type, bool holding);
  void sever_links(const Type& type);

  Storage& storage_;
  Observers& observers_;
  std::vector<Entity> picked_;
  std::vector<Gain> gains_;
  std::vector<RelationEntry*> links_;
};

}  // namespace orrery::detail
