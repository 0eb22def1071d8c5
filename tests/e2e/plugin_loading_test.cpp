#include "ledger_fixture.hpp"
#include "payroll_fixture.hpp"

namespace orrery::e2e {
namespace {

/// Counts the entities whose speed has been flushed to zero, which it never reaches otherwise.
std::size_t stopped_in(const Daemon& daemon) {
  return daemon.select("{where: [{field: 'Drift.speed', value: 0}]}").size();
}

}  // namespace

TEST_CASE_METHOD(PayrollFixture, "loading code never changes the floating-point mode") {
  const bool at_reload = GENERATE(false, true);
  const Arguments many{"--workers", "2", "--set", "payroll.staff=10000"};
  if (at_reload) start(many);
  SECTION("a static initialiser") { install("fast_math"); }
  SECTION("a build function") { install("fast_build"); }
  SECTION("a library") {
    install("plain", "payroll_linked");
    place("bonus.so", "bonus", "fast_math");
  }
  at_reload ? reload() : start(many);
  daemon->step(10);
  CHECK(stopped_in(*daemon) == 0);
  const std::uint64_t hash = daemon->hash();
  daemon->kill();
  start(many);
  CHECK(daemon->hash() == hash);
}

TEST_CASE_METHOD(PayrollFixture, "a journal of format 1 replays in the mode that its plugin set") {
  std::filesystem::copy(SOURCE_DIR "/tests/e2e/stored/v1-payroll", data);
  install("fast_math");
  start();
  CHECK(daemon->status().stamp().tick() == 12);
  CHECK(stopped_in(*daemon) == 3);
  daemon->spawn("{components: {Drift: {}}}");
  daemon->step(10);
  CHECK(stopped_in(*daemon) == 3);
}

TEST_CASE_METHOD(PayrollFixture,
                 "a static initialiser that throws fails a reload or a start, and nothing else") {
  start();
  SECTION("the plugin's") { install("throwing"); }
  SECTION("a library's") {
    install("plain", "payroll_linked");
    place("bonus.so", "bonus", "throwing");
  }
  const std::string failure = reload_failure();
  CHECK_THAT(failure, StartsWith("FAILED_PRECONDITION") && Contains("static initialiser") &&
                          Contains("threw: no licence"));
  CHECK_THAT(startup_error({"--plugin", folder.path("payroll.so")}),
             Contains("payroll.so") && Contains("threw: no licence"));
  pay();
  install("generous");
  reload();
  pay();
  CHECK(gold() == 300);
}

TEST_CASE_METHOD(PayrollFixture, "a plugin and its stored build find a library by $ORIGIN") {
  install("plain", "payroll_linked");
  place("bonus.so", "bonus", "plain");
  start();
  pay();
  CHECK(gold() == 101);
  daemon->kill();
  install("generous");
  start();
  CHECK(gold() == 101);
}

TEST_CASE_METHOD(PayrollFixture, "a reload says that it cannot take a library that has changed") {
  install("plain", "payroll_linked");
  place("bonus.so", "bonus", "plain");
  start();
  place("bonus.so", "bonus", "plain");
  reload();
  place("bonus.so", "bonus", "generous");
  CHECK_THAT(reload_failure(), Contains("bonus.so has changed") && Contains("restart"));
  start();
  pay();
  CHECK(gold() == 102);
}

TEST_CASE_METHOD(PayrollFixture, "reloads of a plugin with a thread_local leak no descriptor") {
  install("thread_local");
  start({"--data-dir", "off"});
  for (int i = 0; i < 20; ++i) {
    daemon->step();
    reload();
  }
  const auto open_copies = [&] {
    const std::filesystem::directory_iterator all(
        substitute("/proc/$0/fd", daemon->process().pid()));
    return std::ranges::count_if(all, [](const auto& descriptor) {
      std::error_code closed;
      return read_symlink(descriptor.path(), closed).string().starts_with("/memfd:payroll");
    });
  };
  CHECK(open_copies() == 1);
  // The old copies are still loaded, and none of them may be taken for the new one.
  install("generous");
  reload();
  pay();
  CHECK(gold() == 200);
}

TEST_CASE_METHOD(PayrollFixture, "a new build's query leaves the old query its cursor") {
  SECTION("at a reload") {
    start();
    daemon->step(2);
    install("badges");
    reload();
  }
  SECTION("from a snapshot of format 1") {
    std::filesystem::copy(SOURCE_DIR "/tests/e2e/stored/v1-payroll", data);
    std::filesystem::remove(data + "/00000000000000000004.journal");
    install("badges");
    start();
  }
  pay();
  CHECK_THAT(daemon->resource("Audit"), Is("{purses: 4, badges: 3}"));
}

}  // namespace orrery::e2e
