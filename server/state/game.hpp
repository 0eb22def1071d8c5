#pragma once

#include <memory>
#include <orrery/app.hpp>
#include <span>
#include <vector>

#include "state/plugin_loader.hpp"
#include "state/simulation_config.hpp"

namespace orrery::server {

/// Throws `std::runtime_error` if there are settings for a plugin that is not loaded.
SimulationConfig config_of(const Settings& settings, std::span<const LoadedPlugin> plugins);

/// An app with the plugins built in, the config file's edges added and the schedule checked. No
/// system has run.
struct Game {
  /// Whether an edge that names an unknown system is an error. In a replayed config it is not.
  enum class Edges { required, where_known };

  /// Builds the available plugins that the config names. Throws `std::runtime_error`.
  Game(SimulationConfig given, std::span<const LoadedPlugin> available, const Settings& settings,
       Edges edges = Edges::required);
  Game(const Settings& settings, std::span<const LoadedPlugin> all)
      : Game(config_of(settings, all), all, settings) {}

  const SimulationConfig config;
  /// In the config's order. Declared before `app`, which must be destroyed while their code is
  /// loaded.
  std::vector<LoadedPlugin> plugins;
  App app;
};

}  // namespace orrery::server
