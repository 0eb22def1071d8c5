#pragma once

#include <map>
#include <mutex>
#include <string>

#include "journal/directory_listing.hpp"

namespace orrery::server {

/// The files that a start would need at this moment: the latest snapshot, and what follows it. A
/// sync succeeds on a file that has been removed, so nothing is promised until these are seen to be
/// in place. Any thread may use it, and may then wait for the disk.
class RecoveryFiles {
 public:
  explicit RecoveryFiles(Disk& disk) : disk_(disk) {}

  /// Notes that the file must hold at least that many bytes.
  void add(const std::string& name, std::uint64_t bytes);
  /// Notes a snapshot, which takes the place of all earlier files.
  void start_from(const SnapshotInfo& snapshot);

  /// Throws `std::system_error` if the directory or one of the files is gone or cut short.
  void require_intact() const;
  [[nodiscard]] bool intact() const;

 private:
  Disk& disk_;
  mutable std::mutex mutex_;
  /// The least size of each file. Names sort by revision.
  std::map<std::string, std::uint64_t> files_;
};

}  // namespace orrery::server
