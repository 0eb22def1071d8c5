#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "orrery/app.hpp"
#include "orrery/host/game_metrics.hpp"
#include "orrery/host/player_rules.hpp"
#include "schedule/migration_hints.hpp"
#include "schedule/plugin_settings.hpp"
#include "schedule/schedule.hpp"

namespace orrery::detail {

/// What an app remembers about one plugin.
struct PluginState {
  std::string name;
  std::string version;
  /// False for a plugin that once ran this world but is not loaded. Its data is kept.
  bool present = true;
  bool spawned_in_build = false;
  /// Whether the host has said that other code ran the stored world.
  bool new_build = false;
  std::vector<std::function<void(World&, const Upgrade&)>> upgrade_steps{};
};

/// The implementation behind an App.
struct AppState {
  explicit AppState(const AppOptions& options);

  [[nodiscard]] static AppState& of(const App& app) { return *app.state_; }

  /// Sets the plugin whose build function is running. With no arguments, it records that none is.
  void set_building_plugin(const std::string& plugin = {}, const Settings& given = {});

  std::size_t workers;
  std::string asset_dir;
  std::uint64_t max_asset_bytes;
  World world;
  WorldCore& core = WorldCore::of(world);
  SystemRegistry system_registry;
  Schedule schedule;
  /// The plugins in the order in which they were added.
  std::vector<PluginState> plugins;
  PluginSettings settings;
  MigrationHints migration_hints;
  host::PlayerRules player_rules;
  /// The types that other worlds may send, and whether each comes with an entity.
  std::map<const Type*, bool> accepted_messages;
  /// Is empty between two encodings of a message, and keeps its memory.
  MappedBuffer encoding_buffer;
  std::vector<host::GameMetric> metrics;
  /// The plugin and the name of each metric.
  std::set<std::pair<std::string, std::string>> metric_names;
};

}  // namespace orrery::detail
