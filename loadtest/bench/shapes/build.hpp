#pragma once

#include "bench/shapes/game.hpp"
#include "bench/shapes/rules.hpp"

namespace orrery::bench::shapes {

/// Makes one side's Game, and calls the member that sets it up for the shape.
template <class Side>
std::unique_ptr<Game> build(Shape shape, std::uint32_t entities) {
  // In the order of Shape.
  constexpr std::array set_ups{&Side::template rows<InventoryRules>,
                               &Side::template rows<MatrixRules>,
                               &Side::template rows<BranchingRules>,
                               &Side::template rows<RareWriteRules>,
                               &Side::template rows<LibraryCallRules>,
                               &Side::template rows<WaypointRules>,
                               &Side::tags,
                               &Side::states,
                               &Side::projectiles,
                               &Side::chase,
                               &Side::attack,
                               &Side::hierarchy};
  auto game = std::make_unique<Side>();
  (*game.*set_ups.at(static_cast<std::size_t>(shape)))(entities);
  return game;
}

/// Calls `use<A...>()` with the parameter types of a lambda.
template <class F, class Use>
auto with_parameters_of(const F& /*lambda*/, Use use) {
  return [&]<class R, class... A>(R (F::*)(A...) const) {
    return use.template operator()<A...>();
  }(&F::operator());
}

}  // namespace orrery::bench::shapes
