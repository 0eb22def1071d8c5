#include "jobs/cpu_count.hpp"

#include <sched.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "sim.hpp"

namespace orrery::test {
namespace {

/// A folder that stands for the root of a file system.
class FakeRoot {
 public:
  FakeRoot() { REQUIRE(mkdtemp(root_.data()) != nullptr); }
  FakeRoot(const FakeRoot&) = delete;
  FakeRoot& operator=(const FakeRoot&) = delete;
  ~FakeRoot() { std::filesystem::remove_all(root_); }

  void write(const std::string& file, const std::string& text) const {
    const auto path = std::filesystem::path(root_) / file;
    std::filesystem::create_directories(path.parent_path());
    std::ofstream(path) << text;
  }
  [[nodiscard]] std::optional<std::size_t> quota() const { return detail::cpu_quota(root_); }

 private:
  std::string root_ = std::filesystem::temp_directory_path() / "orrery-cgroup-XXXXXX";
};

}  // namespace

TEST_CASE_METHOD(FakeRoot, "a cgroup v2 quota is rounded up to whole CPUs") {
  write("proc/self/cgroup", "0::/\n");
  const auto quota_of = [&](const std::string& text) {
    write("sys/fs/cgroup/cpu.max", text);
    return quota();
  };
  CHECK(quota_of("200000 100000\n") == 2U);
  CHECK(quota_of("250000 100000\n") == 3U);
  CHECK(quota_of("1000 100000\n") == 1U);
  CHECK_FALSE(quota_of("max 100000\n"));
  CHECK_FALSE(quota_of("200000 0\n"));
  CHECK_FALSE(quota_of(""));
}

TEST_CASE_METHOD(FakeRoot, "the smallest quota of a cgroup and its ancestors applies") {
  write("proc/self/cgroup", "0::/pods/game/main\n");
  write("sys/fs/cgroup/pods/cpu.max", "800000 100000\n");
  write("sys/fs/cgroup/pods/game/cpu.max", "200000 100000\n");
  write("sys/fs/cgroup/pods/game/main/cpu.max", "max 100000\n");
  write("sys/fs/cgroup/pods/other/cpu.max", "100000 100000\n");
  CHECK(quota() == 2U);
}

TEST_CASE_METHOD(FakeRoot, "a cgroup v1 quota is found, on a host or inside a container") {
  write("proc/self/cgroup", "5:cpuset:/other\n4:cpu,cpuacct:/docker/game\n0::/\n");
  const std::string group = GENERATE("sys/fs/cgroup/cpu/docker/game/", "sys/fs/cgroup/cpu/");
  write(group + "cpu.cfs_period_us", "100000\n");
  write(group + "cpu.cfs_quota_us", "150000\n");
  CHECK(quota() == 2U);
  write(group + "cpu.cfs_quota_us", "-1\n");
  CHECK_FALSE(quota());
}

TEST_CASE_METHOD(FakeRoot, "with no cgroup there is no quota") { CHECK_FALSE(quota()); }

TEST_CASE("the default number of workers keeps within the CPU affinity") {
  cpu_set_t allowed;
  REQUIRE(sched_getaffinity(0, sizeof(allowed), &allowed) == 0);
  const auto cpus = static_cast<std::size_t>(CPU_COUNT(&allowed));
  CHECK(App().workers() == std::min(cpus, detail::cpu_quota("/").value_or(cpus)));

  cpu_set_t one{};
  CPU_SET(sched_getcpu(), &one);
  REQUIRE(sched_setaffinity(0, sizeof(one), &one) == 0);
  CHECK(App().workers() == 1);
  CHECK(App({.workers = 3}).workers() == 3);
  REQUIRE(sched_setaffinity(0, sizeof(allowed), &allowed) == 0);
}

}  // namespace orrery::test
