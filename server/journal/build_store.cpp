#include "journal/build_store.hpp"

#include <ranges>
#include <system_error>

#include "base/log.hpp"
#include "journal/directory_listing.hpp"
#include "journal/framing.hpp"
#include "journal/segment.hpp"
#include "journal/snapshot_file.hpp"

namespace orrery::server {
namespace {

bool holds_build(Disk& disk, const std::string& name, const std::string& bytes) {
  try {
    return disk.read_code(name) == bytes;
  } catch (const std::runtime_error&) {
    return false;
  }
}

void drop_builds_of(const SimulationConfig& config, std::set<std::string>& builds) {
  for (const PluginConfig& plugin : config.plugins) {
    builds.erase(build_name(plugin.name, plugin.digest));
  }
}

}  // namespace

std::string read_build(Disk& disk, const PluginConfig& plugin) {
  const std::string name = build_name(plugin.name, plugin.digest);
  std::string bytes = disk.read_code(name);
  if (digest_of(bytes) != plugin.digest) {
    throw std::runtime_error(disk.path_of(name) + " does not match its digest");
  }
  return bytes;
}

StoredFile stored_build_of(const LoadedPlugin& plugin) {
  return {build_name(plugin.name(), plugin.digest), plugin.bytes};
}

void BuildStore::track(std::span<const LoadedPlugin> plugins) {
  for (const LoadedPlugin& plugin : plugins) track(stored_build_of(plugin));
}

void BuildStore::track(const StoredFile& build) {
  const std::lock_guard lock(tracked_mutex_);
  tracked_.emplace(build.name, build.bytes);
}

std::map<std::string, std::shared_ptr<const std::string>> BuildStore::in_use() {
  const std::lock_guard lock(tracked_mutex_);
  std::erase_if(tracked_, [](const auto& build) { return build.second.expired(); });
  std::map<std::string, std::shared_ptr<const std::string>> builds;
  for (const auto& [name, tracked] : tracked_) {
    if (auto bytes = tracked.lock()) builds[name] = std::move(bytes);
  }
  return builds;
}

void BuildStore::store() {
  const std::lock_guard lock(mutex_);
  RecoveryFiles::Sizes stored;
  for (const auto& build : in_use()) {
    stored[build.first] = build.second->size();
    if (holds_build(disk_, build.first, *build.second)) continue;
    write_atomically(disk_, build.first, [&](File& file) { file.write(*build.second); });
  }
  // An earlier attempt may have placed a file, and then failed to sync its name.
  disk_.sync();
  files_.set_builds(stored_ = std::move(stored));
}

void BuildStore::prune() try {
  const std::lock_guard lock(mutex_);
  std::set<std::string> unused = DirectoryListing(disk_).builds;
  for (const auto& [name, bytes] : in_use()) unused.erase(name);
  drop_those_named(unused);
  for (const std::string& name : unused) stored_.erase(name);
  files_.set_builds(stored_);
  for (const std::string& name : unused) remove_if_possible(disk_, name);
} catch (const std::runtime_error& error) {
  log::write(log::Level::warn, "old builds are kept, since a file that may need them is unreadable",
             {{"error", error.what()}});
}

// This reads files, so it stops as soon as it can. A migration is always the first record of its
// segment.
void BuildStore::drop_those_named(std::set<std::string>& builds) {
  const DirectoryListing listing(disk_);
  for (const SnapshotInfo& oldest : std::views::reverse(listing.snapshots)) {
    if (builds.empty()) return;
    drop_builds_of(SnapshotFile(disk_, oldest).checkpoint().config, builds);
  }
  for (const std::uint64_t first_revision : listing.segments) {
    if (builds.empty()) return;
    const std::optional<Record> record = SegmentReader(disk_, first_revision).next();
    if (!record || !record->is<Record::Migration>()) continue;
    drop_builds_of(*std::get<Record::Migration>(record->cause), builds);
  }
}

}  // namespace orrery::server
