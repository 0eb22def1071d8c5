#include <set>
#include <utility>

#include "allotment_fixture.hpp"

namespace orrery::e2e {
namespace {

std::string secret_draw(const Daemon& daemon) {
  return daemon.resource("Almanac").fields().at("draw").string_value();
}

}  // namespace

TEST_CASE_METHOD(AllotmentFixture, "each world has its own secret, and keeps it for good") {
  start();
  std::filesystem::copy(data, folder.path("copy"));
  const Daemon unbroken(flags({"--data-dir", folder.path("copy")}));
  const Daemon other(flags({"--data-dir", "off"}));
  const auto check_next_draw = [&] {
    for (const Daemon* world : {&std::as_const(*daemon), &unbroken, &other}) world->step();
    CHECK(secret_draw(*daemon) == secret_draw(unbroken));
    CHECK(secret_draw(*daemon) != secret_draw(other));
  };

  crash_and_start();
  check_next_draw();
  crash_and_start();
  check_next_draw();
  reload();
  check_next_draw();
  start();
  check_next_draw();
  CHECK(secret_draw(Daemon(flags({"--replay-to", "4"}))) == secret_draw(unbroken));
}

TEST_CASE_METHOD(AllotmentFixture, "a world of format 1 keeps its secret without a new snapshot") {
  std::filesystem::copy(SOURCE_DIR "/tests/e2e/stored/v1", data);
  // With nothing to replay, the snapshot is restored straight into the new plugins.
  if (GENERATE(false, true)) std::filesystem::remove(data + "/00000000000000000013.journal");
  const Arguments ledger{"--plugin", test_plugin("ledger1")};
  start(ledger);
  const Stamp last = daemon->step(2);
  const std::uint64_t hash = daemon->hash();

  kill_and_lose_snapshots_after(12);
  CHECK(Daemon(flags(ledger + Arguments{"--replay-to", std::to_string(last.tick())})).hash() ==
        hash);
  start(ledger);
  CHECK(daemon->hash() == hash);
}

TEST_CASE_METHOD(AllotmentFixture, "other users cannot read the files that hold the secret") {
  using std::filesystem::perms;
  start();
  daemon->kill();
  // As a daemon of format 1 could have left it.
  const std::string leftover = folder.write("data/00000000000000000002.journal.tmp", "");
  std::filesystem::permissions(leftover, perms::others_read, std::filesystem::perm_options::add);
  install("mending");
  start();
  daemon->step();
  daemon.reset();

  std::set<std::string> kinds;
  for (const auto& file : std::filesystem::directory_iterator(data)) {
    CAPTURE(file.path());
    kinds.insert(file.path().extension());
    CHECK((file.status().permissions() & perms::others_all) == perms::none);
  }
  CHECK(kinds.contains(".snapshot"));
  CHECK(kinds.contains(".journal"));
}

}  // namespace orrery::e2e
