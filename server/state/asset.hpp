#pragma once

#include <algorithm>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

namespace orrery::server {

/// The bytes that a world holds of one data file.
struct Asset {
  std::string name;
  std::shared_ptr<const std::string> content;
  std::string digest;
  /// The digest of the file as it was last read. A file with another one has been edited since.
  std::string file_digest;
  /// What to tell the operator if a parser rejects the content. It is not stored.
  std::string remedy{};

  [[nodiscard]] bool pushed() const { return digest != file_digest; }

  friend bool operator==(const Asset& a, const Asset& b) {
    return a.name == b.name && a.digest == b.digest && a.file_digest == b.file_digest;
  }
};

using Assets = std::vector<Asset>;

/// Returns null if there is no such asset.
auto* find_asset(auto& assets, std::string_view name) {
  const auto found = std::ranges::find(assets, name, &Asset::name);
  return found == assets.end() ? nullptr : &*found;
}

/// An asset is missing, or a parser has rejected it.
struct AssetError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Throws RESOURCE_EXHAUSTED if the assets together are too large for a snapshot.
void require_storable(const Assets& assets);

/// Adds a line to `notes` for each asset that is new, has other bytes or is gone.
void note_asset_changes(const Assets& before, const Assets& after, std::vector<std::string>& notes);

}  // namespace orrery::server
