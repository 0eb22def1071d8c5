#include "jobs/cpu_count.hpp"

#include <sched.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <fstream>
#include <string>

#include "orrery/host/cpu_count.hpp"

namespace orrery::detail {
namespace {

/// Reads one cgroup's quota. A cgroup without a quota has "max" or -1 in its file.
std::optional<std::size_t> quota_in(const std::filesystem::path& group) {
  std::int64_t quota = 0;
  std::int64_t period = 0;
  if (std::ifstream v2(group / "cpu.max"); v2) {
    v2 >> quota >> period;
  } else {
    std::ifstream(group / "cpu.cfs_quota_us") >> quota;
    std::ifstream(group / "cpu.cfs_period_us") >> period;
  }
  if (quota <= 0 || period <= 0) return std::nullopt;
  return static_cast<std::size_t>((quota + period - 1) / period);
}

}  // namespace

std::optional<std::size_t> cpu_quota(const std::filesystem::path& root) {
  std::optional<std::size_t> least;
  // A container often has its own cgroup mounted as the root, so every level of the path is tried,
  // including the root.
  const auto descend = [&](std::filesystem::path folder, const std::filesystem::path& group) {
    for (const auto& step : "." / group.relative_path()) {
      const auto quota = quota_in(folder /= step);
      if (quota) least = std::min(*quota, least.value_or(*quota));
    }
  };

  const auto mounts = root / "sys/fs/cgroup";
  std::ifstream groups(root / "proc/self/cgroup");
  std::string id;
  std::string controllers;
  std::string group;
  while (std::getline(groups, id, ':') && std::getline(groups, controllers, ':') &&
         std::getline(groups, group)) {
    if (controllers.empty()) {
      descend(mounts, group);
    } else if (("," + controllers + ",").find(",cpu,") != std::string::npos) {
      descend(mounts / controllers, group);
      descend(mounts / "cpu", group);
    }
  }
  return least;
}

}  // namespace orrery::detail

std::size_t orrery::host::usable_cpus() {
  // The array is large enough for the 8,192 CPUs that Linux supports.
  std::array<cpu_set_t, 8> allowed{};
  sched_getaffinity(0, sizeof(allowed), allowed.data());
  const auto affinity = std::max<std::size_t>(CPU_COUNT_S(sizeof(allowed), allowed.data()), 1);
  return std::min(affinity, detail::cpu_quota("/").value_or(affinity));
}
