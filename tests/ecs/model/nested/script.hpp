// What the systems of the nested model test do in one tick.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <vector>

#include <orrery/commands.hpp>

#include "model/nested/naive_trees.hpp"

namespace orrery::test {

/// Tells the test which entity a spawn command made.
struct Born {
  std::uint64_t stand_in = 0;
};
ORRERY_COMPONENT(Born, stand_in);

/// A script names an entity that it has yet to spawn by a stand-in: an id from here on.
inline constexpr std::uint64_t first_stand_in = std::uint64_t{1} << 60;

/// The placeholders that stand-ins have in a system, or the entities that they became.
struct Births : std::map<std::uint64_t, Entity> {
  [[nodiscard]] Entity resolve(Entity entity) const {
    return contains(entity.id()) ? at(entity.id()) : entity;
  }
  [[nodiscard]] Place resolve(const Place& place) const {
    return {place.type, resolve(place.entity), resolve(place.target)};
  }
  [[nodiscard]] Tree resolve(const Shape& shape, const Tree& tree) const {
    return with_entities(shape, tree, [&](std::uint64_t id) { return resolve(Entity(id)).id(); });
  }
};

/// A value that a system makes, which may name entities that the system spawns for it.
struct Draft {
  Tree value;
  std::vector<std::uint64_t> stand_ins{};

  [[nodiscard]] Tree finish(const Shape& shape, Commands commands) const {
    Births births;
    for (const std::uint64_t stand_in : stand_ins)
      births[stand_in] = commands.spawn(Born{stand_in});
    return births.resolve(shape, value);
  }
};

struct Script {
  /// A write in place, to a component or a resource.
  struct Edit {
    Tree before;
    Draft after;
    /// Whether the row throws once it has written.
    bool throws = false;
  };
  struct Command {
    enum class Op { spawn, despawn, set, remove };

    Op op;
    /// A spawn has its stand-in here.
    Place place;
    Tree value{};
  };

  /// The reply to the last Order.
  std::optional<Draft> reply;
  std::map<Place, Edit> edits;
  /// The table components that are edited by each_chunk, and not by each.
  std::set<const TreeType*> by_chunk;
  std::vector<Command> commands;
};

}  // namespace orrery::test
