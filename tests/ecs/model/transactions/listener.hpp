#pragma once

#include <bitset>

#include "model/transactions/referee.hpp"

namespace orrery::test {

/// The game's observers. They note what they hear, and react to some of it.
class Listener {
 public:
  /// A bit for each slot, and the last for spawns and despawns.
  using Observed = std::bitset<slot_count + 1>;

  Listener(World& world, NaiveWorld& model, Referee& referee, Observed observed);

  /// Compares what was heard with the model's changes since the last call, and then gives the model
  /// the changes that the observers queued.
  void settle();

 private:
  template <class R>
  void observe_links(Slot slot);
  void hear(const Notice& notice);
  void react(const Notice& notice);
  /// The next notices that were heard must be these, in any order.
  void expect_next(std::vector<Notice> expected, std::string_view what);

  World& world_;
  NaiveWorld& model_;
  Referee& referee_;
  Observed observed_;
  std::deque<Notice> heard_;
  std::vector<std::function<void()>> reactions_;
};

/// Subscribes as a host does to all that can be observed, and only reads.
void observe_passively(World& world);

}  // namespace orrery::test
