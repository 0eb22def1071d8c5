#pragma once

#include <memory>
#include <orrery/host/game_metrics.hpp>
#include <vector>

#include "base/metrics.hpp"

namespace orrery::server {

/// Copies a game's counters and gauges out of its world, on the tick thread, so that a scrape never
/// touches the world.
///
/// A counter sums the rises of its member. The member's own value would not do, since a crash or
/// the game can lower it, which Prometheus would take for a restart from zero and a jump.
class GameMetricSampler {
 public:
  explicit GameMetricSampler(Metrics& metrics) : metrics_(metrics) {}

  /// Exports this app's metrics in place of the earlier ones. Counters go on by name.
  void bind(const App& app);
  /// `app` is the one that was bound last.
  void sample(const App& app);

 private:
  Metrics& metrics_;
  /// These two are in the order of host::game_metrics.
  std::shared_ptr<GameInstruments> instruments_ = std::make_shared<GameInstruments>();
  /// For a counter, its member's latest finite value, or NaN if it has had none.
  std::vector<double> latest_;
};

}  // namespace orrery::server
