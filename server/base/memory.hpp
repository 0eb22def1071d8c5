// What the daemon does when memory runs out. Work that only copies the world throws
// `std::bad_alloc`, and its call fails. Building or changing a world cannot be undone half way, so
// there the process ends, and the journal brings the world back without that change.
#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <string>

#include "base/status.hpp"

namespace orrery::server {

/// While one exists, an allocation that fails on its thread ends the process.
class FailStopScope {
 public:
  FailStopScope() { ++depth; }
  FailStopScope(const FailStopScope&) = delete;
  FailStopScope& operator=(const FailStopScope&) = delete;
  ~FailStopScope() { --depth; }

  [[nodiscard]] static bool active() { return depth != 0; }

 private:
  static inline thread_local int depth = 0;
};

/// Throws RESOURCE_EXHAUSTED unless the system would now give the memory to hold that much data, so
/// that a large change is refused before it begins.
inline void require_memory_for(std::size_t data_bytes, const std::string& what) {
  // Containers and the allocator take more than the data, and both grow in steps.
  const std::size_t bytes = 3 * data_bytes + (std::size_t{32} << 20);
  void* const trial =
      mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (trial == MAP_FAILED) {
    throw StatusError(Code::resource_exhausted, "the daemon is out of memory for " + what);
  }
  munmap(trial, bytes);
}

}  // namespace orrery::server
