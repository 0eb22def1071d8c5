#include "journal/manifest.hpp"

#include <fmt/core.h>

#include <sstream>
#include <system_error>

#include "journal/framing.hpp"

namespace orrery::server {
namespace {

constexpr std::string_view copy_line = "#copy\n";

/// The first line, by which a copy is told from the file itself.
std::string identity_line(Disk& disk, const std::string& name) {
  return fmt::format("#{:016x}\n", disk.identity_of(name));
}

std::set<std::string> names_in_manifest(Disk& disk) try {
  std::set<std::string> names;
  std::istringstream lines(disk.read(Manifest::file_name, 0));
  for (std::string name; lines >> name;) {
    if (!name.starts_with('#')) names.insert(name);
  }
  return names;
} catch (const std::system_error& error) {
  if (error.code() != std::errc::no_such_file_or_directory) throw;
  return {};
}

std::set<std::string> names_in_directory(Disk& disk) {
  const DirectoryListing listing(disk);
  std::set<std::string> names;
  for (const SnapshotInfo& snapshot : listing.snapshots) names.insert(snapshot.name);
  for (const std::uint64_t first : listing.segments) names.insert(segment_name(first));
  return names;
}

bool holds_a_copy(Disk& disk) {
  if (!has_original_manifest(disk)) return DirectoryListing(disk).has_world();
  return disk.read(Manifest::file_name, 0).find(copy_line) != std::string::npos;
}

}  // namespace

Manifest::Manifest(Disk& disk)
    : disk_(disk), names_(names_in_manifest(disk)), is_copy_(holds_a_copy(disk)) {
  names_.merge(names_in_directory(disk));
}

void Manifest::add(const std::string& name) {
  const std::lock_guard lock(mutex_);
  names_.insert(name);
  write_names();
}

void Manifest::write() {
  const std::lock_guard lock(mutex_);
  write_names();
}

void Manifest::set_copy(bool is_copy) {
  is_copy_ = is_copy;
  write();
}

void Manifest::write_names() {
  write_atomically(disk_, file_name, [&](File& file) {
    std::string text = identity_line(disk_, temporary_name(file_name));
    if (is_copy_) text += copy_line;
    for (const std::string& each : names_) text += each + '\n';
    file.write(text);
  });
}

void Manifest::forget_pruned(const DirectoryListing& listing) {
  if (listing.snapshots.empty()) return;
  const std::lock_guard lock(mutex_);
  names_.erase(names_.begin(), names_.lower_bound(listing.snapshots.back().name));
}

bool has_original_manifest(Disk& disk) {
  return disk.list().contains(Manifest::file_name) &&
         disk.read(Manifest::file_name, 0).starts_with(identity_line(disk, Manifest::file_name));
}

void require_files_match_manifest(Disk& disk) {
  // The listing comes first, since a live daemon may add to both.
  const std::set<std::string> present = names_in_directory(disk);
  const std::set<std::string> named = names_in_manifest(disk);
  if (named.empty()) return;
  for (auto name = present.lower_bound(*named.begin()); name != present.end(); ++name) {
    if (named.contains(*name)) continue;
    throw CorruptionError(fmt::format(
        "{} is not in {}, so the directory mixes two copies of a world, as when a backup is copied "
        "over newer files; restore the backup into an empty directory",
        disk.path_of(*name), disk.path_of(Manifest::file_name)));
  }
}

}  // namespace orrery::server
