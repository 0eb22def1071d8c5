#pragma once

#include <memory>
#include <orrery/app.hpp>
#include <span>
#include <vector>

#include "state/plugin_loader.hpp"
#include "state/simulation_config.hpp"

namespace orrery::server {

/// Throws `std::runtime_error` for the settings of a plugin that is not there.
SimulationConfig config_of(const Settings& settings, std::span<const LoadedPlugin> plugins);

/// An app with the plugins built in, the config file's edges added and the schedule checked. No
/// system has run.
struct Game {
  /// Whether an edge that names no system is an error. One that an old journal holds is not.
  enum class Edges { required, where_known };

  /// Builds those of the plugins that the rules name. Throws `std::runtime_error`.
  Game(SimulationConfig given, std::span<const LoadedPlugin> available, const Settings& settings,
       Edges edges = Edges::required);
  Game(const Settings& settings, std::span<const LoadedPlugin> all)
      : Game(config_of(settings, all), all, settings) {}

  const SimulationConfig config;
  /// As in the rules. They outlive the app, which holds their code.
  std::vector<LoadedPlugin> plugins;
  App app;
};

}  // namespace orrery::server
