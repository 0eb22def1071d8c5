#include "allotment_fixture.hpp"
#include "ctl.hpp"

namespace orrery::e2e {

TEST_CASE_METHOD(AllotmentFixture,
                 "a check, a start and a reload list all of a schedule's errors") {
  start();
  install("tangled");
  const Arguments quiet{"--log-level", "error"};
  for (const std::string& report :
       {run(on_free_ports() + flags(quiet + Arguments{"--check"})).errors,
        run(on_free_ports() + flags(quiet)).errors, Ctl(*daemon).failure("reload allotment")}) {
    CAPTURE(report);
    const Lines lines = lines_of(report);
    REQUIRE(lines.size() == 3);
    CHECK_THAT(lines[0], Contains("the schedule has 2 errors"));
    CHECK_THAT(lines[1], StartsWith("  ") && Contains("redraw"));
    CHECK_THAT(lines[2], StartsWith("  ") && Contains("wilt"));
  }
  CHECK(wait_until([&] { return daemon->log().find("wilt") != std::string::npos; }, test_timeout));
  CHECK_THAT(daemon->log(), !Contains("\\n"));
}

}  // namespace orrery::e2e
