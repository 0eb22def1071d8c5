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
class Archetypes {
 public:
  Archetypes(Locator& locator, std::size_t chunk_bytes)
      : chunk_bytes_(chunk_bytes), pages_(locator) {}

  [[nodiscard]] std::span<const std::unique_ptr<Archetype>> all() const { return all_; }
  [[nodiscard]] std::size_t bytes_in_use() const { return arena_.bytes_in_use(); }

  /// Has the table components among `parts`, and those of `from` unless that is null.
  Archetype& with(Archetype* from, std::span<const Part> parts);
  Archetype& without(Archetype& from, const Type& type) {
    return from.has(type) ? *transition(from, type).to : from;
  }
  /// By the table component that it gains or loses.
  const Transition& transition(Archetype& from, const Type& type) {
    const bool known = type.id() < from.transitions.size() && from.transitions[type.id()];
    return known ? *from.transitions[type.id()] : add_transition(from, type);
  }

  /// Stamps its rows from now on.
  void track(Track track);

 private:
  [[gnu::cold]] const Transition& add_transition(Archetype& from, const Type& type);
  Archetype& of_signature();

  std::size_t chunk_bytes_;
  Arena arena_;
  RowPages pages_;
  std::vector<std::unique_ptr<Archetype>> all_;
  std::map<std::vector<const Type*>, Archetype*> by_signature_;
  std::vector<Track> tracks_;
  /// The one that is being looked for.
  std::vector<const Type*> signature_;
};

}  // namespace orrery::detail
