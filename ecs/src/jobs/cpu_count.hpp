#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>

namespace orrery::detail {

/// The least CPU quota of this process's cgroup and those above it, v1 or v2, rounded up. It reads
/// proc/self/cgroup and sys/fs/cgroup under `root`.
[[nodiscard]] std::optional<std::size_t> cpu_quota(const std::filesystem::path& root);

/// The lesser of that and the process's CPU affinity.
[[nodiscard]] std::size_t usable_cpus();

}  // namespace orrery::detail
