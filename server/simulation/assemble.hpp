#pragma once

#include <memory>
#include <span>

#include "config/settings.hpp"
#include "plugins/plugin_host.hpp"

namespace orrery::server {

/// An app with the plugins built in, the config file's edges added and the schedule checked. No
/// system has run. Throws `std::runtime_error`.
std::unique_ptr<App> assemble_app(const Settings& settings, std::span<const LoadedPlugin> plugins);

}  // namespace orrery::server
