#include "state/game.hpp"

#include <absl/strings/str_split.h>
#include <fmt/format.h>
#include <xxhash.h>

#include <algorithm>
#include <orrery/host/image.hpp>
#include <orrery/host/suggestion.hpp>
#include <set>

#include "state/game_logger.hpp"
#include "state/game_metric_names.hpp"

namespace orrery::server {
namespace {

void refuse_stray_settings(const Settings& settings, std::span<const LoadedPlugin> plugins) {
  std::vector<std::string> loaded;
  for (const LoadedPlugin& plugin : plugins) loaded.emplace_back(plugin.entry.name);
  for (const auto& [name, given] : settings.plugin_settings) {
    if (!given.plugin_required || std::ranges::count(loaded, name) > 0) continue;
    throw std::runtime_error(
        fmt::format("there are settings for the plugin {}, which is not loaded{}",
                    host::quote(name), host::suggestion(name, loaded)));
  }
}

MessagingConfig messaging_config_of(const Settings& settings) {
  if (settings.worlds.name.empty()) return {};
  std::set<std::string> others;
  for (const WorldSettings::Entry& entry : settings.worlds.others) others.insert(entry.pattern);
  return {settings.worlds.name, {others.begin(), others.end()}, settings.limits.outbox_bytes};
}

void build_plugin(App& app, const Plugin& plugin, const PluginConfig& config) {
  const FloatModeGuard float_mode;
  const game_logger::BuildScope building(config.name);
  try {
    app.add_plugin(plugin, {config.settings.begin(), config.settings.end()});
  } catch (const std::exception& error) {
    throw BuildError(plugin.name, error.what());
  } catch (...) {
    throw BuildError(plugin.name, "its build function threw");
  }
}

void check_schedule(App& app) {
  try {
    app.check();
  } catch (const Error& error) {
    throw ScheduleError(error.what());
  }
}

}  // namespace

ScheduleError::ScheduleError(const std::string& message) : std::runtime_error(message) {
  constexpr std::string_view list_start = ":\n  ";
  const std::size_t end = message.find(list_start);
  summary = message.substr(0, end);
  if (end == std::string::npos) return;
  listed = absl::StrSplit(message.substr(end + list_start.size()), "\n  ");
}

std::uint64_t digest_of_builds(const SimulationConfig& config) {
  std::string text;
  for (const PluginConfig& plugin : config.plugins) {
    text += plugin.digest;
    for (const auto& [key, value] : plugin.settings) text += fmt::format(" {}={}", key, value);
  }
  return XXH3_64bits(text.data(), text.size());
}

std::uint64_t digest_of_deployment(const SimulationConfig& config) {
  std::string text = fmt::format("{} {} {} {}", digest_of_builds(config), config.tick_rate,
                                 config.chunk_bytes, config.max_entities);
  for (const OrderEdge& edge : config.order) text += fmt::format(" {}>{}", edge.first, edge.then);
  for (const Asset& asset : config.assets) text += asset.file_digest;
  const MessagingConfig& messaging = config.messaging;
  text += fmt::format(" {} {} {}", messaging.name, fmt::join(messaging.others, ","),
                      messaging.outbox_bytes);
  return XXH3_64bits(text.data(), text.size()) | 1;
}

SimulationConfig config_of(const Settings& settings, std::span<const LoadedPlugin> plugins) {
  refuse_stray_settings(settings, plugins);
  SimulationConfig config{.tick_rate = settings.tick_rate,
                          .chunk_bytes = settings.chunk_bytes,
                          .max_entities = settings.limits.entities,
                          .order = settings.order,
                          .discards = settings.discard,
                          .messaging = messaging_config_of(settings)};
  for (const LoadedPlugin& plugin : plugins) {
    config.plugins.push_back({plugin.entry.name, plugin.entry.version, plugin.digest});
    const auto given = settings.plugin_settings.find(plugin.entry.name);
    if (given != settings.plugin_settings.end())
      config.plugins.back().settings = given->second.values;
  }
  return config;
}

std::string discard_flag(const host::DataLoss& loss, std::span<const std::string> allowed) {
  std::vector<std::string> names(allowed.begin(), allowed.end());
  names.insert(names.end(), loss.names.begin(), loss.names.end());
  return fmt::format("--discard {}", fmt::join(names, ","));
}

Game::Game(SimulationConfig given, std::span<const LoadedPlugin> available,
           const Settings& settings, Edges edges)
    : config(std::move(given)),
      app({.workers = settings.workers,
           .tick_rate = config.tick_rate,
           .world = {.chunk_bytes = config.chunk_bytes,
                     .max_entities = config.max_entities,
                     .max_types = settings.limits.types,
                     .max_fields = settings.limits.fields,
                     .name = config.messaging.name,
                     .other_worlds = config.messaging.others,
                     .max_outbox_bytes = config.messaging.outbox_bytes}}) {
  set_wall_time({});
  auto libraries = std::make_shared<std::vector<std::shared_ptr<const void>>>();
  host::keep_loaded(app, libraries);
  for (const PluginConfig& wanted : config.plugins) {
    plugins.push_back(*std::ranges::find(available, wanted.name, &LoadedPlugin::name));
    libraries->push_back(plugins.back().library);
    build_plugin(app, plugins.back().entry, wanted);
  }
  for (const auto& [first, then] : config.order) {
    edges == Edges::required ? app.order(first, then) : host::order_if_known(app, first, then);
  }
  for (const std::string& name : config.discards) {
    try {
      app.discard(name);
    } catch (const Error& error) {
      throw std::runtime_error(
          fmt::format("cannot discard {}: {}", host::quote(name), error.what()));
    }
  }
  check_schedule(app);
  require_distinct_names(host::game_metrics(app));
}

void Game::set_wall_time(WallTime time) {
  wall_time = time;
  app.set_wall_time(std::chrono::duration<double>(time.time_since_epoch()).count());
}

void Game::take_assets(const AssetFiles& files, const Assets& stored) {
  config.assets = files.applied_to(stored);
  asset_files_digest = files.digest();
  assets_parsed = false;
}

void Game::parse_assets() {
  if (assets_parsed) return;
  for (const host::AssetParsers& parsers : host::asset_parsers(app)) {
    const Asset* const asset = find_asset(config.assets, parsers.name);
    if (asset == nullptr) throw AssetError("the world holds no asset " + host::quote(parsers.name));
    const FloatModeGuard parser_float_mode;
    try {
      host::install_asset(app, host::parse_asset(parsers, *asset->content));
    } catch (const Error& error) {
      throw AssetError(error.what() + (asset->remedy.empty() ? "" : ". " + asset->remedy));
    }
  }
  assets_parsed = true;
}

void Game::push_asset(const PushAssetWrite& push) {
  const host::AssetParsers parsers = host::asset_parsers(app, push.name);
  Assets assets = config.assets;
  Asset& asset = *std::ranges::find(assets, parsers.name, &Asset::name);
  asset = {parsers.name, push.content, push.digest,
           push.file_digest.empty() ? asset.file_digest : push.file_digest};
  require_storable(assets);
  if (push.values) {
    *push.values = host::install_asset(app, *push.values);
  } else {
    host::install_asset(app, host::parse_asset(parsers, *push.content));
  }
  config.assets = std::move(assets);
}

void Game::mark_new_builds(const SimulationConfig& before, const SimulationConfig& after) {
  for (const PluginConfig& plugin : after.plugins) {
    const PluginConfig* const earlier = before.find(plugin.name);
    if (earlier != nullptr && earlier->digest != plugin.digest) {
      host::mark_new_build(app, plugin.name);
    }
  }
}

}  // namespace orrery::server
