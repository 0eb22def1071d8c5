#include "journal/world_files.hpp"

#include <ranges>

#include "journal/build_store.hpp"
#include "journal/framing.hpp"
#include "journal/manifest.hpp"
#include "journal/segment.hpp"
#include "journal/snapshot_file.hpp"

namespace orrery::server {
namespace {

/// Returns the names of the snapshots and segments that start after the revision, newest first.
std::set<std::string, std::greater<>> files_after(const DirectoryListing& listing,
                                                  std::uint64_t revision) {
  std::set<std::string, std::greater<>> names;
  for (const SnapshotInfo& snapshot : listing.snapshots) {
    if (snapshot.stamp.revision > revision) names.insert(snapshot.name);
  }
  for (const std::uint64_t first : listing.segments) {
    if (first > revision) names.insert(segment_name(first));
  }
  return names;
}

}  // namespace

std::vector<StoredFile> read_world(Disk& disk, const SnapshotInfo& snapshot) {
  const auto file = std::make_shared<const SnapshotFile>(disk, snapshot);
  std::vector<StoredFile> files;
  for (const PluginConfig& plugin : file->checkpoint().config.plugins) {
    files.push_back({build_name(plugin.name, plugin.digest),
                     std::make_shared<const std::string>(read_build(disk, plugin))});
  }
  files.push_back({snapshot.name, {file, &file->bytes()}});
  return files;
}

void replace_world(Disk& disk, std::span<const StoredFile> files) {
  for (const std::string& name : files_after(DirectoryListing(disk), 0)) disk.remove(name);
  if (disk.list().contains(Manifest::file_name)) disk.remove(Manifest::file_name);
  disk.sync();
  for (const StoredFile& stored : files) {
    write_atomically(disk, stored.name, [&](File& file) { file.write(*stored.bytes); });
  }
  Manifest(disk).set_copy(false);
}

bool rewind_world(Disk& disk, std::uint64_t revision) {
  const DirectoryListing listing(disk);
  if (listing.snapshots.empty() || listing.snapshots.back().stamp.revision > revision) return false;
  // One file at a time, or a power loss could leave a gap in the journal.
  for (const std::string& name : files_after(listing, revision)) {
    disk.remove(name);
    disk.sync();
  }
  const auto later = listing.segments.upper_bound(revision);
  if (later == listing.segments.begin()) return true;
  SegmentReader last(disk, *std::prev(later));
  std::vector<Record> kept;
  while (std::optional<Record> record = last.next()) {
    if (record->stamp.revision > revision) {
      const SegmentWriter rewritten(disk, kept);
      break;
    }
    kept.push_back(*std::move(record));
  }
  return true;
}

}  // namespace orrery::server
