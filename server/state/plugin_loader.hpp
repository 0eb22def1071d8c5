#pragma once

#include <cfenv>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <orrery/plugin.hpp>
#include <string>

namespace orrery::server {

/// A plugin whose shared library is loaded.
struct LoadedPlugin {
  Plugin entry;
  /// The file as it was loaded, and its digest.
  std::shared_ptr<const std::string> bytes;
  std::string digest;
  /// The absolute path of the file, whose folder is the plugin's $ORIGIN.
  std::filesystem::path path;
  /// The floating-point mode that loading it tried to set, if that flushes tiny numbers to zero.
  /// The records of format 1 were made in that mode.
  std::optional<femode_t> float_mode;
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

/// Loads a plugin from the bytes of a file, as if that file were at `path`. Throws
/// `std::runtime_error`.
LoadedPlugin load_build(std::string bytes, const std::filesystem::path& path);
/// Tests replace `load_build` through this type.
using LoadBuild = std::function<LoadedPlugin(std::string, const std::filesystem::path&)>;

/// The digest by which the journal names a build.
std::string digest_of(std::string_view bytes);

}  // namespace orrery::server
