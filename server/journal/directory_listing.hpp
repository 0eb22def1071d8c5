#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "journal/disk.hpp"
#include "state/stamp.hpp"

namespace orrery::server {

std::string snapshot_name(const Stamp& stamp);
std::string segment_name(std::uint64_t first_revision);
/// The name starts with 0, as the others do, so that one pattern copies all that a backup needs.
std::string build_name(std::string_view plugin, std::string_view digest);
/// The name that a file has while it is being written.
std::string temporary_name(const std::string& name);

struct SnapshotInfo {
  /// A listing fills in only the revision and the tick, which are in the file's name.
  Stamp stamp;
  std::string name;
  std::uint64_t bytes = 0;
};

bool is_build_name(std::string_view name);
/// Returns nothing unless it is the name of a snapshot.
std::optional<SnapshotInfo> snapshot_named(const std::string& name, std::uint64_t bytes = 0);

/// What a data directory holds. Files of other names are left alone.
struct DirectoryListing {
  explicit DirectoryListing(Disk& disk);

  [[nodiscard]] bool has_world() const { return !snapshots.empty() || !segments.empty(); }

  /// Newest first.
  std::vector<SnapshotInfo> snapshots;
  /// The first revision of each journal segment.
  std::set<std::uint64_t> segments;
  /// The names of the stored plugin builds.
  std::set<std::string> builds;
  std::vector<std::string> temporary_files;
  std::uint64_t bytes = 0;
};

/// Removes a file and ignores errors, for a file that does no harm if it stays.
void remove_if_possible(Disk& disk, const std::string& name);

/// Keeps the newest `kept` undamaged snapshots and the files after them, and removes the rest.
void prune(Disk& disk, std::size_t kept, const std::set<std::string>& damaged);

}  // namespace orrery::server
