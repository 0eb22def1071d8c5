#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <span>
#include <string>

#include "journal/recovery_files.hpp"
#include "journal/stored_file.hpp"
#include "state/plugin_loader.hpp"
#include "state/simulation_config.hpp"

namespace orrery::server {

/// Returns the bytes of the stored build that wrote records under that config. Throws
/// `std::runtime_error` if it is missing, damaged, or could have been put there by another user.
std::string read_build(Disk& disk, const PluginConfig& plugin);

/// The plugin's file, under the name that a data directory gives it.
StoredFile stored_build_of(const LoadedPlugin& plugin);

/// Keeps in a data directory the plugin builds that its records need. Any thread may use it.
class BuildStore {
 public:
  BuildStore(Disk& disk, RecoveryFiles& files) : disk_(disk), files_(files) {}

  /// Counts these builds as in use for as long as they stay loaded. It does not touch the disk.
  void track(std::span<const LoadedPlugin> plugins);
  void track(const StoredFile& build);
  /// Writes each build in use that the directory lacks or has damaged. All of them are on disk when
  /// this returns. Throws `std::system_error`.
  void store();
  /// Removes the builds that are not in use, and that no snapshot or record names.
  void prune();

 private:
  /// Returns the builds' bytes, by the names of their files.
  std::map<std::string, std::shared_ptr<const std::string>> in_use();
  void drop_those_named(std::set<std::string>& builds);

  Disk& disk_;
  RecoveryFiles& files_;
  /// What `files_` was last told.
  RecoveryFiles::Sizes stored_;
  std::mutex mutex_;
  /// Never held while the disk is used.
  std::mutex tracked_mutex_;
  std::multimap<std::string, std::weak_ptr<const std::string>> tracked_;
};

}  // namespace orrery::server
