#pragma once

#include <string_view>

#include "model/transactions/naive_world.hpp"

namespace orrery::test {

/// Compares a world with its model. It keeps the first disagreement and throws nothing, since the
/// library would take a throw for part of the game.
class Referee {
 public:
  Referee(const World& world, const NaiveWorld& model) : world_(world), model_(model) {}

  void expect(bool holds, std::string_view what);

  void compare_components(Entity entity);
  void compare_links(Entity entity);
  /// Compares the counts and the resources.
  void compare_totals();
  void compare_timers();
  void compare_searches(const IndexCalls& index, int low, int high, std::size_t limit);
  /// Selects the entities that lack `without`, and for which `slot op value` is true.
  void compare_selection(Slot slot, Comparison::Op op, int value, Slot without);
  void compare_everything();

  /// What is being done, for the message.
  std::string_view doing;
  std::string disagreement;

 private:
  const World& world_;
  const NaiveWorld& model_;
};

}  // namespace orrery::test
