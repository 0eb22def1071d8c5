#pragma once

#include <span>
#include <string>

#include "orrery/type.hpp"

namespace orrery {
class App;
}

namespace orrery::host {

/// One call of App::counter or App::gauge.
struct GameMetric {
  /// An identifier, which is unique within the plugin.
  std::string name;
  std::string help;
  std::string plugin;
  bool is_counter = false;
  /// A number or a bool in a resource.
  FieldRef field;
};

[[nodiscard]] std::span<const GameMetric> game_metrics(const App& app);
/// Reads the metric's field, between ticks.
[[nodiscard]] double value_of(const App& app, const GameMetric& metric);

}  // namespace orrery::host
