#pragma once

#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "journal/disk.hpp"
#include "state/game.hpp"

namespace orrery::server {

/// Chooses the build of each plugin that replays a record, and builds games of them. In order:
///
///   1. The configured build, if it wrote the record, or with --accept-divergence.
///   2. With --replay-to, a configured build that has never run this world, such as one with more
///      logging. It is a stand-in, until it is rejected.
///   3. The stored build that wrote the record.
///   4. The configured build, and with --replay-to then one that ships with the daemon.
class BuildSelector {
 public:
  BuildSelector(const Settings& settings, Disk& disk, const Game& configured, LoadBuild load_build);

  /// The config that the settings and the asset files ask for, of a world that was under `before`.
  [[nodiscard]] SimulationConfig configured(const SimulationConfig& before) const;
  /// Whether that config is the configured one, whatever its assets.
  [[nodiscard]] bool is_configured_but_for_assets(SimulationConfig config) const;
  /// The configured game's asset files. Time travel reads none.
  [[nodiscard]] const AssetFiles& asset_files() const { return asset_files_; }
  /// Returns the game of that config, for a world that was under `before`.
  [[nodiscard]] std::unique_ptr<Game> configured_game(const SimulationConfig& before) const;
  /// Returns a game that replays records of `recorded`, for a world that was under `before`. A
  /// plugin that has no build is left out.
  [[nodiscard]] std::unique_ptr<Game> game_for(const SimulationConfig& recorded,
                                               const SimulationConfig& before);

  /// After a replay has failed, rejects the stand-ins that may be the cause. Returns false if there
  /// are none.
  bool reject_stand_ins(const std::string& why);
  /// Lets no build stand in for one that it has not stood in for yet.
  void freeze_stand_ins() { stand_ins_frozen_ = true; }

 private:
  /// Returns nothing if the plugin has no build.
  [[nodiscard]] std::optional<LoadedPlugin> select(const PluginConfig& recorded);
  [[nodiscard]] bool stands_in(const LoadedPlugin& configured, const PluginConfig& recorded);
  [[nodiscard]] std::optional<LoadedPlugin> load_stored(const PluginConfig& recorded);
  void give_up_on(const PluginConfig& recorded, const std::string& why);
  [[nodiscard]] const LoadedPlugin* find_configured(std::string_view name) const;
  [[nodiscard]] std::unique_ptr<Game> build(const SimulationConfig& recorded,
                                            std::span<const LoadedPlugin> builds) const;
  void supply_assets(Game& game) const;

  const Settings& settings_;
  Disk& disk_;
  LoadBuild load_build_;
  const SimulationConfig configured_;
  const std::vector<LoadedPlugin> plugins_;
  const AssetFiles asset_files_;
  /// The digests of the stored builds that the latest game was built from, and of unusable ones.
  std::set<std::string> latest_stored_;
  std::set<std::string> unusable_;
  /// The digests of the stored builds that have had a stand-in, in the order of the replay, and of
  /// those that may have none.
  std::vector<std::string> stood_in_for_;
  std::set<std::string> rejected_;
  bool stand_ins_frozen_ = false;
};

}  // namespace orrery::server
