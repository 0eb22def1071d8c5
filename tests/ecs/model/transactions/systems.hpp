#pragma once

#include <mutex>
#include <set>

#include "model/transactions/referee.hpp"

namespace orrery::test {

/// The systems that run after the handlers. They write indexed fields in place in each way that a
/// system can, give commands that a unique index refuses, and filter on changes.
class Systems {
 public:
  explicit Systems(App& app);

  /// Does to the model what the systems have done in the tick, and compares what they saw.
  void follow(NaiveWorld& model, std::uint64_t tick, Referee& referee);

  /// The seeds of the chimes that were read.
  std::vector<std::uint64_t> chimes;

 private:
  /// A match of `added`, or else of `changed`.
  using Match = std::tuple<Entity, Slot, bool>;

  void add_filters(App& app, Slot slot);

  std::mutex mutex_;
  std::set<Match> matches_;
};

}  // namespace orrery::test
