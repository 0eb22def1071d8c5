#include "state/state_machine.hpp"

#include "../catch.hpp"
#include "grpc/services.hpp"
#include "hive.hpp"

namespace orrery::server {
namespace {

TEST_CASE("a second state machine makes the same commits from the first one's records") {
  TestHost host{.version_on_disk = 1, .settings = {.workers = 1}};
  StateMachine leader(host.new_game(), {});
  StateMachine follower(host.new_game(), {});
  for (StateMachine* state : {&leader, &follower}) {
    state->enable_checksums();
    REQUIRE(state->start().record.stamp.revision == 1);
  }
  const auto apply_request = [](StateMachine& state, const Record::Write& request) {
    return state.apply(
        WriteCommand{wire_codec.decode_write(request, *state.catalog(), host::Format::current)});
  };

  Random random(11);
  std::set<WriteId> unanswered;
  std::size_t completed_by_ticks = 0;
  for (int round = 0; round < 300; ++round) {
    const bool ticks = round % 3 == 2;
    Commit made;
    try {
      made = ticks ? leader.apply(TickCommand{})
                   : apply_request(leader, random_hive_request(random, leader.world()));
    } catch (const std::runtime_error&) {
      REQUIRE(leader.stamp().revision == follower.stamp().revision);
      continue;
    }
    const auto& cause = made.record.cause;
    const Commit followed = ticks ? follower.apply(TickCommand{})
                                  : apply_request(follower, std::get<Record::Write>(cause));
    REQUIRE(followed.record.stamp.revision == made.record.stamp.revision);
    REQUIRE(followed.record.checksum == made.record.checksum);

    if (!ticks) unanswered.insert(made.record.stamp.revision);
    for (const auto& [write, outcome] : made.completions) {
      completed_by_ticks += ticks ? unanswered.count(write) : 0;
      unanswered.erase(write);
    }
    if (ticks) REQUIRE(unanswered.empty());
  }
  CHECK(completed_by_ticks > 10);
  CHECK(follower.world().hash() == leader.world().hash());
}

TEST_CASE("a budget decides by its own count, whatever its gauge shows") {
  Count gauge = 1000;
  Budget budget(gauge, 100, "responses", "limits.response_bytes");
  const Lease lease = budget.take(100);
  gauge = 0;
  CHECK_THROWS_WITH(budget.require_room(1), Contains("hold 100 bytes"));
}

}  // namespace
}  // namespace orrery::server
