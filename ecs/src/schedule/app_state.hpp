#pragma once

#include <string>
#include <vector>

#include "orrery/app.hpp"
#include "schedule/plugin_settings.hpp"
#include "schedule/schedule.hpp"

namespace orrery::detail {

/// What plugins have said about data that older versions stored.
struct Declarations {
  struct Rename {
    std::string from;
    std::string to;
  };

  std::vector<Rename> renames;
  std::vector<std::string> discards;
};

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
  void set_builder(const std::string& plugin = {}, const Settings& given = {});

  std::size_t workers;
  World world;
  Core& core = Core::of(world);
  Roster roster;
  Schedule schedule;
  /// In the order in which they were added.
  std::vector<PluginState> plugins;
  PluginSettings settings;
  Declarations declarations;
};

}  // namespace orrery::detail
