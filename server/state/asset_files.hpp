#pragma once

#include <orrery/host/assets.hpp>
#include <span>

#include "base/settings.hpp"
#include "state/asset.hpp"

namespace orrery::server {

/// Returns the absolute path of an asset's file.
std::string asset_path(const Settings& settings, const std::string& name);

/// The files of a game's assets, as they were on disk at one moment.
class AssetFiles {
 public:
  AssetFiles() = default;
  /// Blocks on the disk. Throws `std::runtime_error` if a file is unreadable or too large, but not
  /// if it is missing.
  AssetFiles(const Settings& settings, std::span<const host::AssetParsers> wanted);

  /// Returns the assets for a world that holds `stored`. Each keeps its stored bytes, unless its
  /// file has been edited since it was last read. Throws AssetError for one that has neither.
  [[nodiscard]] Assets applied_to(const Assets& stored) const;
  /// Returns a line for each of those assets whose bytes are not those of its file.
  [[nodiscard]] std::vector<std::string> describe_unused(const Assets& assets) const;
  /// Tells these files from other versions of them. It is 0 if there are none.
  [[nodiscard]] std::uint64_t digest() const;

 private:
  struct File {
    std::string name;
    std::string path;
    /// Null if the file is missing.
    std::shared_ptr<const std::string> content;
    std::string digest;
  };

  static Asset newer_of(const File& file, const Asset* stored);

  std::vector<File> files_;
};

}  // namespace orrery::server
