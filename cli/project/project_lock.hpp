#pragma once

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>

namespace orrery::cli {

/// Keeps the other programs that run this project's worlds from building, and so from rewriting a
/// plugin's file while one is loaded.
class ProjectLock {
 public:
  ProjectLock() : folder_(open(".", O_RDONLY | O_CLOEXEC)) {}
  ProjectLock(const ProjectLock&) = delete;
  ProjectLock& operator=(const ProjectLock&) = delete;
  ~ProjectLock() { close(folder_); }

  /// Returns false while another program has the lock. A folder that cannot be locked needs none.
  [[nodiscard]] bool try_lock() const {
    return flock(folder_, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK;
  }

 private:
  int folder_;
};

}  // namespace orrery::cli
