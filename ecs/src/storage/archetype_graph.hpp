#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <span>
#include <vector>

#include "orrery/detail/type_key.hpp"
#include "storage/archetype.hpp"

namespace orrery::detail {

/// All of a world's archetypes, in the order of their creation, and the ways between them. Only an
/// archetype that an entity lands in is made.
class ArchetypeGraph {
 public:
  ArchetypeGraph(EntityLocator& locator, std::size_t chunk_bytes)
      : chunk_bytes_(chunk_bytes), pages_(locator) {}

  [[nodiscard]] std::span<const std::unique_ptr<Archetype>> all() const { return all_; }
  [[nodiscard]] std::size_t bytes_in_use() const { return arena_.bytes_in_use(); }

  /// Has the table components among `parts`, and those of `from` unless that is null.
  Archetype& with(Archetype* from, std::span<const ComponentRef> refs);
  Archetype& without(Archetype& from, const Type& type) {
    return from.has(type) ? *edge(from, type).to : from;
  }
  /// By the table component that it gains or loses.
  const ArchetypeEdge& edge(Archetype& from, const Type& type) {
    const bool known = type.id() < from.edges.size() && from.edges[type.id()];
    return known ? *from.edges[type.id()] : add_edge(from, type);
  }

  /// Stamps its rows from now on.
  void track(TrackedChange change);

 private:
  [[gnu::cold]] const ArchetypeEdge& add_edge(Archetype& from, const Type& type);
  Archetype& find_or_create();

  std::size_t chunk_bytes_;
  Arena arena_;
  RowPageTable pages_;
  std::vector<std::unique_ptr<Archetype>> all_;
  std::map<std::vector<const Type*>, Archetype*> by_type_list_;
  std::vector<TrackedChange> tracked_changes_;
  /// The one that is being looked for.
  std::vector<const Type*> type_list_;
};

}  // namespace orrery::detail
