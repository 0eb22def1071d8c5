#include "journal/recovery_files.hpp"

#include <system_error>

namespace orrery::server {

void RecoveryFiles::add(const std::string& name, std::uint64_t bytes) {
  const std::lock_guard lock(mutex_);
  files_[name] = bytes;
}

void RecoveryFiles::start_from(const SnapshotInfo& snapshot) {
  const std::lock_guard lock(mutex_);
  files_.erase(files_.begin(), files_.lower_bound(segment_name(snapshot.stamp.revision + 1)));
  files_[snapshot.name] = snapshot.bytes;
}

void RecoveryFiles::set_builds(Sizes builds) {
  const std::lock_guard lock(mutex_);
  builds_ = std::move(builds);
}

void RecoveryFiles::require_intact() const {
  disk_.require_held();
  // The lock keeps a new snapshot from pruning a file while it is looked for.
  const std::lock_guard lock(mutex_);
  for (const Sizes* sizes : {&files_, &builds_}) {
    for (const auto& [name, bytes] : *sizes) {
      if (disk_.size_of(name) >= bytes) continue;
      throw std::system_error(ENODATA, std::generic_category(),
                              disk_.path_of(name) + " was cut short or replaced");
    }
  }
}

bool RecoveryFiles::intact() const try {
  require_intact();
  return true;
} catch (const std::system_error&) {
  return false;
}

}  // namespace orrery::server
