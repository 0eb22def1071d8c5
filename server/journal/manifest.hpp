#pragma once

#include <atomic>
#include <mutex>
#include <set>
#include <string>

#include "journal/directory_listing.hpp"

namespace orrery::server {

/// A file that names each snapshot and segment of a directory before it is placed. A backup takes
/// the manifest along, so when it is copied among other files, those are known for another copy's.
/// Any thread may use it, and may then wait for the disk.
class Manifest {
 public:
  /// The name begins with 0, like that of every file that belongs in a backup.
  static constexpr const char* file_name = "0_manifest";

  /// Takes the directory's present files for its own.
  explicit Manifest(Disk& disk);

  /// Returns once the name is on disk. Throws `std::system_error`.
  void add(const std::string& name);
  /// Writes the manifest as it is. Throws `std::system_error`.
  void write();
  /// Drops the names that come before the oldest snapshot of the listing.
  void forget_pruned(const DirectoryListing& listing);

  /// Whether the directory held a world whose files no daemon had written there, as after a
  /// restore. The manifest remembers that, until `set_copy` has written it otherwise.
  [[nodiscard]] bool is_copy() const { return is_copy_; }
  /// Throws `std::system_error`.
  void set_copy(bool is_copy);

 private:
  void write_names();

  Disk& disk_;
  std::mutex mutex_;
  std::set<std::string> names_;
  std::atomic<bool> is_copy_;
};

/// Whether the manifest is the very file that a daemon wrote, and not a copy as from a backup.
bool has_original_manifest(Disk& disk);

/// Throws CorruptionError if the directory has a manifest that lacks one of its files. Files from
/// before the manifest's first are allowed, since backups may be made into one folder repeatedly.
void require_files_match_manifest(Disk& disk);

}  // namespace orrery::server
