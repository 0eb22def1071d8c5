#include <chrono>

#include "allotment_fixture.hpp"

namespace orrery::e2e {
namespace {

/// Reads the clock as the daemon does, in whole milliseconds.
double wall_seconds() {
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  return std::chrono::duration<double>(std::chrono::floor<std::chrono::milliseconds>(now)).count();
}

/// Returns a time that is later than every reading so far.
double later_wall_seconds() {
  const double before = wall_seconds();
  wait_until([&] { return wall_seconds() > before; }, test_timeout);
  return wall_seconds();
}

double almanac_time(const Daemon& daemon, const std::string& field) {
  return daemon.resource("Almanac").fields().at(field).number_value();
}

}  // namespace

TEST_CASE_METHOD(AllotmentFixture, "a crop grows while the daemon is down, and a replay agrees") {
  const double before_start = wall_seconds();
  start();
  CHECK(almanac_time(*daemon, "started_at") >= before_start);
  const std::uint64_t crop = daemon->spawn("{components: {Crop: {}}}");
  const auto crop_has = [&](const std::string& field) {
    return daemon->component(crop, "Crop").fields().at(field).number_value();
  };
  daemon->step();
  const double planted_at = crop_has("planted_at");
  CHECK(planted_at >= before_start);
  CHECK(planted_at <= wall_seconds());

  daemon->kill();
  const double while_down = later_wall_seconds();
  start();
  CHECK(crop_has("planted_at") == planted_at);
  CHECK(crop_has("age") == 0);
  daemon->step();
  CHECK(crop_has("age") >= while_down - planted_at);
  CHECK(crop_has("age") <= wall_seconds() - planted_at);

  const std::uint64_t at_tick_2 = daemon->hash();
  daemon->step();
  crash_and_start();
  const Daemon past(flags({"--replay-to", "1"}));
  past.step();
  CHECK(past.hash() == at_tick_2);
}

TEST_CASE_METHOD(AllotmentFixture,
                 "an upgrade step gets the time, and the same again in a replay") {
  const std::string how = GENERATE("reload", "restart", "crash");
  CAPTURE(how);
  start();
  const Stamp last = daemon->step();
  install("mending");
  const double before = later_wall_seconds();
  if (how == "crash") daemon->kill();
  how == "reload" ? reload() : start();
  const double upgraded_at = almanac_time(*daemon, "upgraded_at");
  CHECK(upgraded_at >= before);

  daemon->step();
  kill_and_lose_snapshots_after(last.revision());
  start();
  CHECK(almanac_time(*daemon, "upgraded_at") == upgraded_at);
}

}  // namespace orrery::e2e
