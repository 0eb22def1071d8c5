#include "state/asset_files.hpp"

#include <fmt/core.h>
#include <xxhash.h>

#include <filesystem>
#include <orrery/host/quote.hpp>

#include "state/plugin_loader.hpp"

namespace orrery::server {

std::string asset_path(const Settings& settings, const std::string& name) {
  return std::filesystem::absolute(std::filesystem::path(settings.asset_dir) / name)
      .lexically_normal();
}

AssetFiles::AssetFiles(const Settings& settings, std::span<const host::AssetParsers> wanted) {
  for (const host::AssetParsers& asset : wanted) {
    File& file = files_.emplace_back(File{asset.name, asset_path(settings, asset.name)});
    auto bytes = host::read_asset_file(file.path, settings.limits.asset_bytes);
    if (!bytes) continue;
    file.digest = digest_of(*bytes);
    file.content = std::make_shared<const std::string>(*std::move(bytes));
  }
}

Assets AssetFiles::applied_to(const Assets& stored) const {
  Assets assets;
  for (const File& file : files_) assets.push_back(newer_of(file, find_asset(stored, file.name)));
  require_storable(assets);
  return assets;
}

Asset AssetFiles::newer_of(const File& file, const Asset* stored) {
  if (stored != nullptr && (!file.content || file.digest == stored->file_digest)) {
    Asset kept = *stored;
    kept.remedy = fmt::format("Those are the bytes that the world holds{}; edit {} to replace them",
                              kept.pushed() ? " from a push" : "", file.path);
    return kept;
  }
  if (!file.content) {
    throw AssetError(
        fmt::format("the asset {} does not exist; --asset-dir names its folder", file.path));
  }
  const char* const way_back =
      stored == nullptr ? "" : ", or move it away to go on with the bytes that the world holds";
  return {file.name, file.content, file.digest, file.digest, "Mend " + file.path + way_back};
}

std::vector<std::string> AssetFiles::describe_unused(const Assets& assets) const {
  std::vector<std::string> lines;
  for (const File& file : files_) {
    const Asset* const asset = find_asset(assets, file.name);
    if (asset == nullptr || asset->digest == file.digest) continue;
    const char* const why = !file.content                       ? "does not exist"
                            : file.digest == asset->file_digest ? "is older than the last push"
                                                                : "is not applied";
    lines.push_back(fmt::format("the asset {} keeps its stored bytes; {} {}",
                                host::quote(file.name), file.path, why));
  }
  return lines;
}

std::uint64_t AssetFiles::digest() const {
  std::uint64_t state = 0;
  for (const File& file : files_) {
    state = XXH3_64bits_withSeed(file.digest.data(), file.digest.size(), state);
  }
  return state;
}

}  // namespace orrery::server
