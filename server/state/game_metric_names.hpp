#pragma once

#include <fmt/core.h>

#include <map>
#include <orrery/host/game_metrics.hpp>
#include <stdexcept>
#include <string>

namespace orrery::server {

/// Returns the metric's name in Prometheus. None of the daemon's own starts with "game_".
inline std::string exported_name(const host::GameMetric& metric) {
  const bool lacks_suffix = metric.is_counter && !metric.name.ends_with("_total");
  return fmt::format("game_{}_{}{}", metric.plugin, metric.name, lacks_suffix ? "_total" : "");
}

/// Throws `std::runtime_error` if two metrics would be exported under one name.
inline void require_distinct_names(std::span<const host::GameMetric> metrics) {
  std::map<std::string, const host::GameMetric*> by_name;
  for (const host::GameMetric& metric : metrics) {
    const auto [found, is_new] = by_name.emplace(exported_name(metric), &metric);
    if (is_new) continue;
    throw std::runtime_error(fmt::format(
        "the metrics {} of the plugin {} and {} of the plugin {} would both be {}; rename one",
        found->second->name, found->second->plugin, metric.name, metric.plugin, found->first));
  }
}

}  // namespace orrery::server
