#pragma once

#include <functional>

#include "model/nested/random_trees.hpp"

namespace orrery::test {

/// A shape as a new version of a game has it, and what a migration must make of its values.
struct ShapeChange {
  Shape to;
  std::function<Tree(const Tree&)> convert;
};

/// Changes a type's struct at any depth, in ways that lose nothing: members are added and
/// reordered, numbers widen, enums are renumbered, arrays grow or become lists, and values become
/// optional.
[[nodiscard]] ShapeChange random_change(RandomTrees& random, const Shape& root);

}  // namespace orrery::test
