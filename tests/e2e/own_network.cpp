#include "own_network.hpp"

#include <net/if.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/socket.h>
#include <unistd.h>

#include "../catch.hpp"
#include "programs.hpp"

#if __has_include(<catch2/interfaces/catch_interfaces_capture.hpp>)
#include <catch2/interfaces/catch_interfaces_capture.hpp>
#endif

namespace orrery::e2e {
namespace {

bool has_variable(const std::string& name) { return run({"printenv", name}).exit_code == 0; }

void bring_loopback_up() {
  ifreq request{};
  std::string("lo").copy(request.ifr_name, IFNAMSIZ);
  request.ifr_flags = IFF_UP;
  const int control = socket(AF_INET, SOCK_DGRAM, 0);
  const int result = ioctl(control, SIOCSIFFLAGS, &request);
  close(control);
  REQUIRE(result == 0);
}

}  // namespace

bool in_own_network() {
  if (has_variable("E2E_IN_OWN_NETWORK")) {
    bring_loopback_up();
    return true;
  }
  const Arguments unshare{"unshare", "--map-root-user", "--net", "--mount"};
  if (run(unshare + Arguments{"true"}).exit_code != 0) {
    if (geteuid() == 0 && has_variable("REQUIRE_TEST_TOOLS")) FAIL("unshare is not allowed");
    WARN("SKIPPED: unshare is not allowed");
    return false;
  }
  const ProcessResult inner =
      run(unshare + Arguments{"env", "E2E_IN_OWN_NETWORK=1",
                              std::filesystem::read_symlink("/proc/self/exe"),
                              Catch::getResultCapture().getCurrentTestName()});
  if (inner.output.find("SKIPPED:") != std::string::npos) WARN(inner.output);
  INFO(inner.output << inner.errors);
  // A name that matched no test would pass too.
  CHECK_THAT(inner.output, Contains("1 test case"));
  CHECK(inner.exit_code == 0);
  return false;
}

void mount_over(const std::string& path, const std::string& replacement) {
  REQUIRE(has_variable("E2E_IN_OWN_NETWORK"));
  REQUIRE(mount(replacement.c_str(), path.c_str(), nullptr, MS_BIND, nullptr) == 0);
}

}  // namespace orrery::e2e
