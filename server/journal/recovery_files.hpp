#pragma once

#include <map>
#include <mutex>
#include <string>

#include "journal/directory_listing.hpp"

namespace orrery::server {

/// The files that a start would need at this moment: the latest snapshot, the segments after it and
/// the running builds. A sync succeeds on a file that has been removed, so nothing is promised
/// until these are seen to be in place. Any thread may use it, and may then wait for the disk.
class RecoveryFiles {
 public:
  /// The least size of each file, by name.
  using Sizes = std::map<std::string, std::uint64_t>;

  explicit RecoveryFiles(Disk& disk) : disk_(disk) {}

  /// Notes that the segment must hold at least that many bytes.
  void add(const std::string& name, std::uint64_t bytes);
  /// Notes a snapshot, which takes the place of all earlier snapshots and segments.
  void start_from(const SnapshotInfo& snapshot);
  void set_builds(Sizes builds);

  /// Throws `std::system_error` if the directory or one of the files is gone or cut short.
  void require_intact() const;
  [[nodiscard]] bool intact() const;

 private:
  Disk& disk_;
  mutable std::mutex mutex_;
  /// These names sort by revision.
  Sizes files_;
  Sizes builds_;
};

}  // namespace orrery::server
