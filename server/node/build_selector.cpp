#include "node/build_selector.hpp"

#include <algorithm>
#include <filesystem>

#include "base/log.hpp"
#include "journal/build_store.hpp"
#include "journal/directory_listing.hpp"

namespace orrery::server {
namespace {

bool is_accepted(const host::AssetParsers& parsers, const Asset& asset) try {
  const FloatModeGuard float_mode;
  std::ignore = host::parse_asset(parsers, *asset.content);
  return true;
} catch (const Error&) {
  return false;
}

}  // namespace

BuildSelector::BuildSelector(const Settings& settings, Disk& disk, const Game& configured,
                             LoadBuild load_build)
    : settings_(settings),
      disk_(disk),
      load_build_(std::move(load_build)),
      configured_(configured.config),
      plugins_(configured.plugins),
      asset_files_(settings.replay_to ? AssetFiles()
                                      : AssetFiles(settings, host::asset_parsers(configured.app))) {
}

SimulationConfig BuildSelector::configured(const SimulationConfig& before) const {
  SimulationConfig config = configured_;
  config.assets = asset_files_.applied_to(before.assets);
  return config;
}

bool BuildSelector::is_configured_but_for_assets(SimulationConfig config) const {
  config.assets = configured_.assets;
  return config == configured_;
}

std::unique_ptr<Game> BuildSelector::configured_game(const SimulationConfig& before) const {
  auto game = std::make_unique<Game>(configured_, plugins_, settings_);
  game->mark_new_builds(before, configured_);
  game->take_assets(asset_files_, before.assets);
  return game;
}

std::unique_ptr<Game> BuildSelector::game_for(const SimulationConfig& recorded,
                                              const SimulationConfig& before) {
  // Each round gives up on at least one stored build, so this ends.
  while (true) {
    latest_stored_.clear();
    std::vector<LoadedPlugin> builds;
    for (const PluginConfig& plugin : recorded.plugins) {
      if (std::optional<LoadedPlugin> found = select(plugin)) builds.push_back(*std::move(found));
    }
    try {
      std::unique_ptr<Game> game = build(recorded, builds);
      game->mark_new_builds(before, recorded);
      supply_assets(*game);
      return game;
    } catch (const BuildError& error) {
      const PluginConfig& plugin = *recorded.find(error.plugin);
      if (!latest_stored_.contains(plugin.digest)) throw;
      give_up_on(plugin, error.what());
    }
  }
}

std::unique_ptr<Game> BuildSelector::build(const SimulationConfig& recorded,
                                           std::span<const LoadedPlugin> builds) const {
  SimulationConfig config = recorded;
  config.plugins.clear();
  for (const LoadedPlugin& plugin : builds) {
    config.plugins.push_back({plugin.entry.name, plugin.entry.version, plugin.digest,
                              recorded.find(plugin.name())->settings});
  }
  if (config.plugins == recorded.plugins) {
    return std::make_unique<Game>(config, builds, settings_, Game::Edges::where_known);
  }
  // The world meets other builds here, and not at the end, so the operator's discards apply here.
  std::ranges::copy(configured_.discards, std::back_inserter(config.discards));
  try {
    return std::make_unique<Game>(config, builds, settings_, Game::Edges::where_known);
  } catch (const std::runtime_error&) {
    // Another build may not take the settings that the recorded one had.
    SimulationConfig present = config;
    for (PluginConfig& plugin : present.plugins) {
      const PluginConfig* const given = configured_.find(plugin.name);
      if (given != nullptr && plugin.digest != recorded.find(plugin.name)->digest) plugin = *given;
    }
    if (present == config) throw;
    return std::make_unique<Game>(present, builds, settings_, Game::Edges::where_known);
  }
}

// A build that did not write the record may name an asset that the record lacks, or reject its
// bytes. The file takes their place, though for rejected bytes only with --accept-divergence.
void BuildSelector::supply_assets(Game& game) const {
  Assets& assets = game.config.assets;
  for (const host::AssetParsers& parsers : host::asset_parsers(game.app)) {
    if (const Asset* const recorded = find_asset(assets, parsers.name)) {
      if (!settings_.accept_divergence || is_accepted(parsers, *recorded)) continue;
      std::erase(assets, Asset(*recorded));
    }
    const Asset from_file = AssetFiles(settings_, {&parsers, 1}).applied_to({}).at(0);
    assets.insert(std::ranges::upper_bound(assets, from_file.name, {}, &Asset::name), from_file);
  }
}

std::optional<LoadedPlugin> BuildSelector::select(const PluginConfig& recorded) {
  const LoadedPlugin* const configured = find_configured(recorded.name);
  if (configured != nullptr && (configured->digest == recorded.digest ||
                                settings_.accept_divergence || stands_in(*configured, recorded))) {
    return *configured;
  }
  // A plugin that was taken out may be the one that cannot get through.
  if (settings_.accept_divergence && !settings_.replay_to) return std::nullopt;
  if (std::optional<LoadedPlugin> stored = load_stored(recorded)) return stored;
  if (configured != nullptr) return *configured;
  if (settings_.replay_to && !is_plugin_path(recorded.name) &&
      std::filesystem::exists(plugin_folder() / (recorded.name + ".so"))) {
    LoadedPlugin shipped = load_plugin(recorded.name, plugin_folder());
    if (shipped.name() == recorded.name) return shipped;
  }
  return std::nullopt;
}

bool BuildSelector::stands_in(const LoadedPlugin& configured, const PluginConfig& recorded) {
  if (!settings_.replay_to || rejected_.contains(recorded.digest)) return false;
  if (std::ranges::count(stood_in_for_, recorded.digest) != 0) return true;
  const std::set<std::string> stored = DirectoryListing(disk_).builds;
  if (stand_ins_frozen_ || stored.contains(build_name(configured.name(), configured.digest)) ||
      !stored.contains(build_name(recorded.name, recorded.digest))) {
    return false;
  }
  stood_in_for_.push_back(recorded.digest);
  log::write(log::Level::info, "the configured build stands in for the stored one",
             {{"plugin", recorded.name}, {"stored", recorded.digest}});
  return true;
}

bool BuildSelector::reject_stand_ins(const std::string& why) {
  if (stood_in_for_.empty()) return false;
  log::write(log::Level::warn,
             "the configured build computes differently, so the stored one is used",
             {{"stored", stood_in_for_.back()}, {"error", why}});
  rejected_.insert(stood_in_for_.back());
  stood_in_for_.clear();
  return true;
}

std::optional<LoadedPlugin> BuildSelector::load_stored(const PluginConfig& recorded) {
  if (unusable_.contains(recorded.digest)) return std::nullopt;
  try {
    // The libraries that it finds by $ORIGIN are not stored, so it looks beside its successor.
    const LoadedPlugin* const configured = find_configured(recorded.name);
    LoadedPlugin stored =
        load_build_(read_build(disk_, recorded),
                    configured == nullptr ? plugin_folder() / recorded.name : configured->path);
    if (stored.name() != recorded.name) throw std::runtime_error("it holds another plugin");
    if (configured != nullptr) stored.load_again = configured->load_again;
    log::write(
        log::Level::info, "replaying under a stored build",
        {{"plugin", recorded.name}, {"version", recorded.version}, {"digest", recorded.digest}});
    latest_stored_.insert(recorded.digest);
    return stored;
  } catch (const std::runtime_error& error) {
    give_up_on(recorded, error.what());
    return std::nullopt;
  }
}

void BuildSelector::give_up_on(const PluginConfig& recorded, const std::string& why) {
  unusable_.insert(recorded.digest);
  log::write(log::Level::warn,
             "the build that wrote the journal cannot be loaded, so the configured one replays it",
             {{"plugin", recorded.name}, {"digest", recorded.digest}, {"error", why}});
}

const LoadedPlugin* BuildSelector::find_configured(std::string_view name) const {
  const auto found = std::ranges::find(plugins_, name, &LoadedPlugin::name);
  return found == plugins_.end() ? nullptr : &*found;
}

}  // namespace orrery::server
