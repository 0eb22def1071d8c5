#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <orrery/plugin.hpp>
#include <string>

namespace orrery::server {

/// A plugin whose shared library is loaded.
struct LoadedPlugin {
  Plugin entry;
  /// The digest of the file as it was loaded.
  std::string digest;
  /// The library is unloaded when the last copy of this pointer is destroyed.
  std::shared_ptr<const void> library;
  /// Loads the plugin's file again, with whatever it contains at that time.
  std::function<LoadedPlugin()> load_again;

  [[nodiscard]] std::string_view name() const { return entry.name; }
};

/// Where plugins are found by name: lib/orrery/plugins, beside the program's own folder.
std::filesystem::path plugin_folder();

/// Loads a private copy of the plugin, so that the file may be overwritten while it runs.
/// Throws `std::runtime_error`, naming the file and the cause.
LoadedPlugin load_plugin(const std::string& name_or_path, const std::filesystem::path& folder);

}  // namespace orrery::server
