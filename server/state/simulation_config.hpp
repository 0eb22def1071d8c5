#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "base/settings.hpp"
#include "state/asset.hpp"

namespace orrery::server {

/// The exact plugin and settings that a simulation runs with.
struct PluginConfig {
  std::string name;
  std::string version;
  /// The digest of the plugin's file.
  std::string digest;
  std::map<std::string, std::string> settings;

  friend bool operator==(const PluginConfig&, const PluginConfig&) = default;
};

/// A world's name, and what it may send. Without a name, it has no other member set either.
struct MessagingConfig {
  std::string name{};
  /// The names and patterns of the other worlds, sorted.
  std::vector<std::string> others{};
  std::uint64_t outbox_bytes = 0;

  friend bool operator==(const MessagingConfig&, const MessagingConfig&) = default;
};

/// All that a tick's result depends on, besides the world.
struct SimulationConfig {
  double tick_rate = 0;
  std::uint64_t chunk_bytes = 0;
  std::uint64_t max_entities = 0;
  /// The plugins, in build order.
  std::vector<PluginConfig> plugins;
  std::vector<OrderEdge> order;
  /// The types and fields that the operator allowed the migration into this config to lose.
  std::vector<std::string> discards;
  /// In order of name. Of all this, only they change without a migration, by a push.
  Assets assets;
  MessagingConfig messaging{};

  /// Returns null if there is no such plugin.
  [[nodiscard]] const PluginConfig* find(std::string_view plugin) const {
    const auto found = std::ranges::find(plugins, plugin, &PluginConfig::name);
    return found == plugins.end() ? nullptr : &*found;
  }

  friend bool operator==(const SimulationConfig&, const SimulationConfig&) = default;
};

}  // namespace orrery::server
