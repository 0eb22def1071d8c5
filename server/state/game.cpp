#include "state/game.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <orrery/host/image.hpp>
#include <orrery/host/suggestion.hpp>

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

void build_plugin(App& app, const Plugin& plugin, const PluginConfig& config) {
  try {
    app.add_plugin(plugin, {config.settings.begin(), config.settings.end()});
  } catch (const std::exception& error) {
    throw std::runtime_error(fmt::format("plugin {}: {}", plugin.name, error.what()));
  } catch (...) {
    throw std::runtime_error(fmt::format("plugin {}: its build function threw", plugin.name));
  }
}

}  // namespace

SimulationConfig config_of(const Settings& settings, std::span<const LoadedPlugin> plugins) {
  refuse_stray_settings(settings, plugins);
  SimulationConfig config{.tick_rate = settings.tick_rate,
                          .chunk_bytes = settings.chunk_bytes,
                          .max_entities = settings.limits.entities,
                          .order = settings.order};
  for (const LoadedPlugin& plugin : plugins) {
    config.plugins.push_back({plugin.entry.name, plugin.entry.version, plugin.digest});
    const auto given = settings.plugin_settings.find(plugin.entry.name);
    if (given != settings.plugin_settings.end())
      config.plugins.back().settings = given->second.values;
  }
  return config;
}

Game::Game(SimulationConfig given, std::span<const LoadedPlugin> available,
           const Settings& settings, Edges edges)
    : config(std::move(given)),
      app({.workers = settings.workers,
           .tick_rate = config.tick_rate,
           .world = {.chunk_bytes = config.chunk_bytes,
                     .max_entities = config.max_entities,
                     .max_types = settings.limits.types,
                     .max_fields = settings.limits.fields}}) {
  for (const PluginConfig& wanted : config.plugins) {
    plugins.push_back(*std::ranges::find(available, wanted.name, &LoadedPlugin::name));
    build_plugin(app, plugins.back().entry, wanted);
  }
  for (const auto& [first, then] : config.order) {
    edges == Edges::required ? app.order(first, then) : host::order_if_known(app, first, then);
  }
  app.check();
}

}  // namespace orrery::server
