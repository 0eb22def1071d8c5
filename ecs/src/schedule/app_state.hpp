#pragma once

#include <string>
#include <vector>

#include "orrery/app.hpp"
#include "schedule/migration_hints.hpp"
#include "schedule/plugin_settings.hpp"
#include "schedule/schedule.hpp"

namespace orrery::detail {

struct PluginState {
  std::string name;
  std::string version;
  /// False for one that ran this world once, and whose data is only kept.
  bool present = true;
  bool spawned_in_build = false;
  std::vector<std::function<void(World&, const Upgrade&)>> upgrade_steps{};
};

/// The parts that an App is a front on.
struct AppState {
  explicit AppState(const AppOptions& options);

  [[nodiscard]] static AppState& of(const App& app) { return *app.state_; }

  /// Whose build function runs from now on: nobody's, by default.
  void set_building_plugin(const std::string& plugin = {}, const Settings& given = {});

  std::size_t workers;
  World world;
  WorldCore& core = WorldCore::of(world);
  SystemRegistry system_registry;
  Schedule schedule;
  /// In the order in which they were added.
  std::vector<PluginState> plugins;
  PluginSettings settings;
  MigrationHints migration_hints;
};

}  // namespace orrery::detail
