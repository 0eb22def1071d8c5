#include <random>

#include "../catch.hpp"
#include "base/text.hpp"
#include "fleet.hpp"

namespace orrery::server {
namespace {

TEST_CASE("a damaged request is served or refused with a cause, and a refusal changes nothing") {
  const auto [method, valid] = GENERATE(from_range(valid_requests()));
  RunningDaemon daemon(build_fleet);
  const std::string refusal = outcome_of(daemon, method, valid).message;
  CAPTURE(refusal);
  REQUIRE(refusal.empty());

  std::mt19937 random(7);
  int refused = 0;
  for (int round = 0; round < 500; ++round) {
    std::string request = valid;
    char& victim = request[random() % request.size()];
    victim = static_cast<char>(victim ^ (1 << random() % 8));
    if (round % 10 == 0) request.resize(random() % request.size());

    CAPTURE(method, round);
    const std::uint64_t hash = daemon.hash();
    const std::uint64_t writes = daemon.metrics.writes;
    const Status status = outcome_of(daemon, method, request);
    if (status.code == Code::ok) continue;
    ++refused;
    CAPTURE(status.message);
    REQUIRE(status.code != Code::internal);
    REQUIRE_FALSE(status.message.empty());
    REQUIRE(one_line(status.message) == status.message);
    REQUIRE(daemon.hash() == hash);
    REQUIRE(daemon.metrics.writes == writes);
  }
  CHECK(refused > 100);
}

TEST_CASE("a name with a null or a line break in it does not cut its error short") {
  RunningDaemon daemon(build_fleet);
  v1::DefineTypeRequest request;
  request.mutable_schema()->set_name(std::string("\0Fuel", 5));
  request.mutable_schema()->add_fields()->set_name("left\n");
  CHECK(outcome_of(daemon, "DefineType", request.SerializeAsString()).message ==
        R"(\u0000Fuel."left\x0a" needs a field type)");
}

}  // namespace
}  // namespace orrery::server
