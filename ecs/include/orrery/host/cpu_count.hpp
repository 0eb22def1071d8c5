#pragma once

#include <cstddef>

namespace orrery::host {

/// How many CPUs this process may use, by its affinity and its cgroup's quota.
[[nodiscard]] std::size_t usable_cpus();

}  // namespace orrery::host
