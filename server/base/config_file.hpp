#pragma once

#include <filesystem>

#include "base/settings.hpp"

namespace orrery::server {

/// Applies a TOML file to `settings`. Throws `std::runtime_error`, giving the file and the line.
void apply_config_file(Settings& settings, const std::filesystem::path& path);

}  // namespace orrery::server
