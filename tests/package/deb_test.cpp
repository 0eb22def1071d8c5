#include "user_folder.hpp"

namespace package {
namespace {

// All the checks share one test case, because building the package takes seconds.
TEST_CASE_METHOD(UserFolder,
                 "the .deb is complete and stripped, lists its dependencies, and runs") {
  if (shell("command -v dpkg-shlibdeps || printenv REQUIRE_TEST_TOOLS || true").empty()) {
    WARN("SKIPPED: dpkg-shlibdeps is not on PATH");
    return;
  }
  shell(R"(cpack --config "$BUILD/CPackConfig.cmake" -B "$PWD"
           dpkg-deb --raw-extract orrery_)" ORRERY_VERSION "_*.deb root");

  CHECK_THAT(shell("grep ^Depends: root/DEBIAN/control"),
             Contains("libgrpc++") && Contains("libjemalloc") && !Contains("orrery"));
  CHECK_THAT(shell("cat root/DEBIAN/shlibs"), Contains("orrery (>= " ORRERY_VERSION ")"));

  const std::string files = shell("cd root && find usr");
  for (const std::string file :
       {"usr/bin/orrery-load", "usr/include/orrery/orrery.hpp", "usr/lib/orrery/plugins/bank.so",
        "usr/lib/orrery/plugins/skirmish.so", "/liborrery_ecs.so",
        "/cmake/orrery/orrery-config.cmake", "usr/share/doc/orrery/copyright",
        "usr/share/orrery/config/skirmish.toml", "usr/share/orrery/outpost/items.csv",
        "usr/share/orrery/proto/orrery/v1/world.proto"}) {
    CHECK_THAT(files, Contains(file + "\n"));
  }
  CHECK_THAT(shell("find root/usr -type f -exec file {} +"),
             Contains(", stripped") && !Contains("not stripped"));
  // Paths are matched only from their start, because the checkout may be /orrery. The file `bait`
  // must match, which proves that the search works.
  CHECK(shell(R"sh(printf '\0%s' "$SOURCE/ecs" >root/bait
                   LC_ALL=C grep -rlP "(?<![\w}])(\Q$SOURCE\E|\Q$BUILD\E|\Q$PWD\E)/" root)sh") ==
        "root/bait\n");

  const LocalDaemon daemon({path("root/usr/bin/orreryd")},
                           {"--config", path("root/usr/share/orrery/config/orrery.toml"), "--set",
                            "million.entities=777"});
  CHECK_THAT(status("root/usr", daemon), Contains("777"));
}

}  // namespace
}  // namespace package
