#include "ledger_fixture.hpp"

namespace orrery::e2e {

TEST_CASE_METHOD(LedgerFixture, "a full table refuses new request ids, and still answers retries") {
  const auto restart = [&] {
    daemon.reset();
    daemon = std::make_unique<Daemon>(flags(), Arguments{"ORRERY_LIMITS_REQUEST_ID_BYTES=1KiB"});
  };
  const std::string write = "{count: 200, options: {requestId: '$0'}}";
  restart();
  const std::uint64_t first = daemon->spawn(write, "first");
  SECTION("in one run") {}
  SECTION("after a stop") { restart(); }
  SECTION("after a crash") {
    daemon->kill();
    restart();
  }
  CHECK_THAT(daemon->failure_status<SpawnRequest>(write, "second"),
             StartsWith("RESOURCE_EXHAUSTED") && Contains("limits.request_id_bytes"));
  CHECK(daemon->spawn(write, "first") == first);
  CHECK(daemon->metrics()["orrery_request_id_bytes"] > 1600);
  daemon->spawn();
  CHECK(daemon->status().entities() == 201);
}

}  // namespace orrery::e2e
