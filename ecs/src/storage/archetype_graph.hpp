#pragma once

#include <algorithm>
#include <cstddef>
#include <map>
#include <memory>
#include <span>
#include <vector>

#include "orrery/detail/type_key.hpp"
#include "storage/archetype.hpp"

namespace orrery::detail {

/// Holds a world's archetypes, in order of creation, and the edges between them. An archetype is
/// created only when an entity ends up in it.
class ArchetypeGraph {
 public:
  ArchetypeGraph(EntityLocator& locator, std::size_t chunk_bytes)
      : chunk_bytes_(chunk_bytes), pages_(locator) {}

  /// Types must be added in the order of their ids.
  void add_type() { pages_.add_type(); }

  [[nodiscard]] std::span<const std::unique_ptr<Archetype>> all() const { return all_; }
  [[nodiscard]] const Arena& arena() const { return arena_; }
  void adopt(MappedBuffer slab) { arena_.adopt(std::move(slab)); }

  /// Returns the archetype that has the table components among `refs`, plus those of `from` unless
  /// it is null.
  Archetype& with(Archetype* from, std::span<const ComponentRef> refs);
  Archetype& without(Archetype& from, const Type& type) {
    return from.has(type) ? *edge(from, type).to : from;
  }
  /// Returns the edge that adds the table component to `from`, or removes it if `from` has it.
  const ArchetypeEdge& edge(Archetype& from, const Type& type) {
    const bool known = type.id() < from.edges.size() && from.edges[type.id()] &&
                       from.edges[type.id()]->to->listing != 0;
    return known ? *from.edges[type.id()] : add_edge(from, type);
  }
  /// Takes the latest archetypes, which must be empty, out of `all()`, as if they had never been
  /// created. Edges still point to them, so they are kept, and listed again when they are needed.
  void unlist_from(std::size_t count);

  /// Starts to keep change ticks for `change`, in present and future archetypes.
  void track(TrackedChange change);
  [[nodiscard]] bool tracks(TrackedChange change) const {
    return std::ranges::find(tracked_changes_, change) != tracked_changes_.end();
  }

 private:
  [[gnu::cold]] const ArchetypeEdge& add_edge(Archetype& from, const Type& type);
  Archetype& find_or_create();

  std::size_t chunk_bytes_;
  Arena arena_;
  RowPageTable pages_;
  std::vector<std::unique_ptr<Archetype>> all_;
  std::vector<std::unique_ptr<Archetype>> unlisted_;
  std::uint64_t listings_ = 0;
  std::map<std::vector<const Type*>, Archetype*> by_type_list_;
  std::vector<TrackedChange> tracked_changes_;
  /// The type list that `find_or_create` looks up. It is a member so that its memory is reused.
  std::vector<const Type*> type_list_;
  /// The latest list that was looked up, and its archetype, since spawns come in runs.
  std::vector<const Type*> last_list_;
  Archetype* last_found_ = nullptr;
};

}  // namespace orrery::detail
