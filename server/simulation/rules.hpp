#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "config/settings.hpp"

namespace orrery::server {

struct PluginRules {
  std::string name;
  std::string version;
  /// Of its file.
  std::string digest;
  std::map<std::string, std::string> settings;

  friend bool operator==(const PluginRules&, const PluginRules&) = default;
};

/// All that a tick's result depends on, besides the world.
struct Rules {
  double tick_rate = 0;
  std::uint64_t chunk_bytes = 0;
  std::uint64_t max_entities = 0;
  /// In the order in which they are built.
  std::vector<PluginRules> plugins;
  std::vector<OrderEdge> order;

  friend bool operator==(const Rules&, const Rules&) = default;
};

}  // namespace orrery::server
