#include "simulation/assemble.hpp"

#include <fmt/core.h>

#include <orrery/app.hpp>

namespace orrery::server {
namespace {

void refuse_stray_settings(const Settings& settings, std::span<const LoadedPlugin> plugins) {
  std::vector<std::string> loaded;
  for (const LoadedPlugin& plugin : plugins) loaded.emplace_back(plugin.entry.name);
  for (const auto& [name, given] : settings.plugin_settings) {
    if (!given.plugin_required || std::ranges::count(loaded, name) > 0) continue;
    throw std::runtime_error(
        fmt::format("there are settings for the plugin {}, which is not loaded{}",
                    detail::quote(name), detail::suggestion(name, loaded)));
  }
}

void build_plugin(App& app, const Plugin& plugin, const Settings& settings) {
  orrery::Settings values;
  if (const auto given = settings.plugin_settings.find(plugin.name);
      given != settings.plugin_settings.end()) {
    values.insert(given->second.values.begin(), given->second.values.end());
  }
  try {
    app.add_plugin(plugin, values);
  } catch (const std::exception& error) {
    throw std::runtime_error(fmt::format("plugin {}: {}", plugin.name, error.what()));
  } catch (...) {
    throw std::runtime_error(fmt::format("plugin {}: its build function threw", plugin.name));
  }
}

}  // namespace

std::unique_ptr<App> assemble_app(const Settings& settings, std::span<const LoadedPlugin> plugins) {
  refuse_stray_settings(settings, plugins);
  auto app = std::make_unique<App>(AppOptions{.workers = settings.workers,
                                              .tick_rate = settings.tick_rate,
                                              .world = {.chunk_bytes = settings.chunk_bytes,
                                                        .max_entities = settings.limits.entities,
                                                        .max_types = settings.limits.types,
                                                        .max_fields = settings.limits.fields}});
  for (const LoadedPlugin& plugin : plugins) build_plugin(*app, plugin.entry, settings);
  for (const OrderEdge& edge : settings.order) app->order(edge.first, edge.then);
  app->check();
  return app;
}

}  // namespace orrery::server
