#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>

namespace orrery::detail {

/// Returns the smallest CPU quota of this process's cgroup and its ancestors, v1 or v2, rounded up
/// to whole CPUs. It reads proc/self/cgroup and sys/fs/cgroup under `root`.
[[nodiscard]] std::optional<std::size_t> cpu_quota(const std::filesystem::path& root);

}  // namespace orrery::detail
