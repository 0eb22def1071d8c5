#include "ledger_fixture.hpp"

namespace orrery::e2e {

TEST_CASE("one value from outside the world stops the start, which names the tick and the system") {
  const auto [source, entities] =
      GENERATE(table<std::string, int>({{"rand", 1'000'000}, {"clock", 1000}, {"static", 1000}}));
  const Folder folder;
  const Arguments flags{"--paused",
                        "--data-dir",
                        folder.path("data"),
                        "--plugin",
                        test_plugin("fickle"),
                        "--set",
                        "fickle.source=" + source,
                        "--set",
                        substitute("fickle.entities=$0", entities)};
  Daemon daemon(flags);
  daemon.step(2);
  daemon.call<SnapshotRequest>();
  daemon.step(2);
  daemon.kill();
  CHECK_THAT(LedgerFixture::startup_failure(flags),
             Contains("diverges at tick 4: the system ") && Contains("gamble"));
}

TEST_CASE("a value from outside the world, set in a client's write, names the observer") {
  const Folder folder;
  const Arguments flags{"--paused", "--data-dir", folder.path("data"), "--plugin",
                        test_plugin("fickle")};
  Daemon daemon(flags);
  daemon.spawn("{components: {Blessed: {}}}");
  daemon.kill();
  CHECK_THAT(LedgerFixture::startup_failure(flags),
             Contains("diverges at a write after tick 0: the observer ") && Contains("bless"));
}

}  // namespace orrery::e2e
