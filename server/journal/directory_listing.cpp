#include "journal/directory_listing.hpp"

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <system_error>

namespace orrery::server {
namespace {

/// Returns 0 if the text does not start with a number.
std::uint64_t leading_number(std::string_view text) {
  std::uint64_t number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

/// The text may come from a damaged file, and must not lead out of the directory.
std::string part_of_name(std::string_view text) {
  std::string part(text.substr(0, 64));
  std::ranges::replace_if(part, [](char letter) { return !absl::ascii_isalnum(letter); }, '_');
  return part;
}

}  // namespace

std::string snapshot_name(const Stamp& stamp) {
  return fmt::format("{:020}-tick-{}.snapshot", stamp.revision, stamp.tick);
}

std::string segment_name(std::uint64_t first_revision) {
  return fmt::format("{:020}.journal", first_revision);
}

std::string build_name(std::string_view plugin, std::string_view digest) {
  return fmt::format("0-{}-{}.so", part_of_name(plugin),
                     part_of_name(digest.substr(digest.find(':') + 1)));
}

std::string temporary_name(const std::string& name) { return name + ".tmp"; }

bool is_build_name(std::string_view name) {
  return name.starts_with("0-") && name.ends_with(".so") &&
         name.find_first_of(std::string_view("/\0", 2)) == std::string_view::npos;
}

std::optional<SnapshotInfo> snapshot_named(const std::string& name, std::uint64_t bytes) {
  const Stamp stamp{.revision = leading_number(name),
                    .tick = leading_number(name.substr(name.rfind('-') + 1))};
  if (name != snapshot_name(stamp)) return std::nullopt;
  return SnapshotInfo{stamp, name, bytes};
}

DirectoryListing::DirectoryListing(Disk& disk) {
  for (const auto& [name, size] : disk.list()) {
    if (const std::optional<SnapshotInfo> snapshot = snapshot_named(name, size)) {
      snapshots.push_back(*snapshot);
    } else if (name == segment_name(leading_number(name))) {
      segments.insert(leading_number(name));
    } else if (is_build_name(name)) {
      builds.insert(name);
    } else if ((name.starts_with("0-") && name.ends_with(temporary_name(".so"))) ||
               name.ends_with(temporary_name(".snapshot")) ||
               name.ends_with(temporary_name(".journal"))) {
      temporary_files.push_back(name);
    } else {
      continue;
    }
    bytes += size;
  }
  std::ranges::reverse(snapshots);
}

void remove_if_possible(Disk& disk, const std::string& name) {
  try {
    disk.remove(name);
  } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): it is tried again later.
  }
}

void prune(Disk& disk, std::size_t kept, const std::set<std::string>& damaged) {
  const DirectoryListing listing(disk);
  std::uint64_t oldest_kept = 0;
  for (const SnapshotInfo& snapshot : listing.snapshots) {
    if (kept == 0) {
      remove_if_possible(disk, snapshot.name);
    } else if (!damaged.contains(snapshot.name)) {
      oldest_kept = snapshot.stamp.revision;
      --kept;
    }
  }
  // A snapshot always ends a segment, so these segments hold no later revision.
  for (const std::uint64_t first : listing.segments) {
    if (first <= oldest_kept) remove_if_possible(disk, segment_name(first));
  }
}

}  // namespace orrery::server
