#pragma once

#include <memory>
#include <orrery/app.hpp>
#include <orrery/host/data_loss.hpp>
#include <span>
#include <vector>

#include "base/clock.hpp"
#include "state/asset_files.hpp"
#include "state/float_mode.hpp"
#include "state/plugin_loader.hpp"
#include "state/simulation_config.hpp"
#include "state/write.hpp"

namespace orrery::server {

/// Throws `std::runtime_error` if there are settings for a plugin that is not loaded.
SimulationConfig config_of(const Settings& settings, std::span<const LoadedPlugin> plugins);

/// Returns the flag that allows the loss, on top of what `allowed` does already.
std::string discard_flag(const host::DataLoss& loss, std::span<const std::string> allowed);

/// A plugin's build function has failed.
struct BuildError : std::runtime_error {
  BuildError(const std::string& name, const std::string& why)
      : std::runtime_error("plugin " + name + ": " + why), plugin(name) {}

  std::string plugin;
};

/// The schedule is not valid.
struct ScheduleError : std::runtime_error {
  /// Takes the message of App::check.
  explicit ScheduleError(const std::string& message);

  /// The error if there is only one. Otherwise it says how many there are, and they are `listed`.
  std::string summary;
  std::vector<std::string> listed;
};

/// Tells one set of plugin builds and their settings from another.
std::uint64_t digest_of_builds(const SimulationConfig& config);

/// The same for those and the asset files, so a push does not change it. It is never 0.
std::uint64_t digest_of_deployment(const SimulationConfig& config);

/// An app with the plugins built in, the config file's edges added and the schedule checked. No
/// system has run, and no asset is parsed.
struct Game {
  /// Whether an edge that names an unknown system is an error. In a replayed config it is not.
  enum class Edges { required, where_known };

  /// Builds the available plugins that the config names. Throws `std::runtime_error`.
  Game(SimulationConfig given, std::span<const LoadedPlugin> available, const Settings& settings,
       Edges edges = Edges::required);
  Game(const Settings& settings, std::span<const LoadedPlugin> all)
      : Game(config_of(settings, all), all, settings) {}

  /// Tells the app which plugins have another build in `after` than in `before`. A replay passes
  /// the recorded configs, so that it migrates alike whichever builds it has.
  void mark_new_builds(const SimulationConfig& before, const SimulationConfig& after);

  /// Gives the app the time for what it runs next. It has one from the start, so it never reads the
  /// system's clock.
  void set_wall_time(WallTime time);

  /// Sets the config's assets, for a world that holds `stored`. Throws `std::runtime_error`.
  void take_assets(const AssetFiles& files, const Assets& stored);
  /// Gives the app the config's assets, unless it has them already. Throws AssetError.
  void parse_assets();
  /// Replaces one asset, in the app and in the config. If it throws, nothing has changed.
  void push_asset(const PushAssetWrite& push);

  /// Declared first, so that it acts after every destructor of game code.
  FloatModeGuard float_mode;
  SimulationConfig config;
  /// The digest of the files that `take_assets` was given, or 0.
  std::uint64_t asset_files_digest = 0;
  bool assets_parsed = false;
  WallTime wall_time{};
  /// In the config's order. Declared before `app`, which must be destroyed while their code is
  /// loaded.
  std::vector<LoadedPlugin> plugins;
  App app;
};

}  // namespace orrery::server
