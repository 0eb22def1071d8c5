#include <random>

#include "daemon.hpp"

namespace orrery::e2e {
namespace {

std::string resume_request(const std::string& topics, const Stamp& stamp) {
  return substitute("{$0, after: $1}", topics, json_of(stamp));
}

}  // namespace

TEST_CASE("a stream that is cut and resumed at random gets exactly the unbroken sequence") {
  const unsigned seed = GENERATE(1U, 2U, 3U);
  CAPTURE(seed);
  std::minstd_rand random(seed);
  const Daemon daemon({"--paused", "--plugin", test_plugin("fountain")});
  const std::string topics =
      "onSpawned: true, onDespawned: true, onAdd: ['Drop'], onRemove: ['Drop'], includeValues: "
      "true";
  Subscription unbroken(daemon, "{" + topics + "}");

  Lines resumed;
  Stamp reached = unbroken.latest().stamp();
  Stamp present = reached;
  const auto change = [&] {
    for (auto changes = random() % 4; changes > 0; --changes) {
      // Some revisions are too large for one response, and are cut in the middle.
      const auto count = random() % 30 == 0 ? 70'000 : 1 + random() % 5;
      present =
          random() % 2 == 0
              ? daemon.step(1 + static_cast<int>(random() % 3))
              : daemon
                    .call<SpawnRequest>("{count: $0, components: {Drop: {ticks_left: -1}}}", count)
                    .stamp();
    }
  };
  for (int cut = 0; cut < 15; ++cut) {
    change();
    Subscription stream(daemon, resume_request(topics, reached));
    REQUIRE_THAT(stream.latest(), Is("{stamp: $0}", json_of(reached)));
    change();
    for (auto reads = random() % 4; reads > 0 && reached.revision() < present.revision(); --reads) {
      if (stream.read().partial()) continue;
      reached = stream.latest().stamp();
      std::ranges::move(stream.until(reached), std::back_inserter(resumed));
    }
  }
  Subscription last(daemon, resume_request(topics, reached));
  std::ranges::move(last.until(present), std::back_inserter(resumed));
  const Lines whole = unbroken.until(present);
  CHECK(whole.size() > 100);
  CHECK((resumed == whole));
}

TEST_CASE("what happens while nobody is connected is kept for the client that comes back") {
  const Sandbox world;
  const Stamp left = Subscription(world, "{onAdd: ['Frozen']}").latest().stamp();
  REQUIRE(wait_until([&] { return world.metrics().at(R"(orrery_streams{method="Observe"})") == 0; },
                     test_timeout));
  const auto spawned = world.call<SpawnRequest>("{components: {Frozen: {}}}");
  CHECK(Subscription(world, resume_request("onAdd: ['Frozen']", left)).until(spawned.stamp()) ==
        Lines{substitute("added Frozen $0", spawned.entities(0))});
}

TEST_CASE("a resume that would have a gap is OUT_OF_RANGE") {
  const Sandbox world({"ORRERY_LIMITS_HISTORY_BYTES=10000"});
  const Subscription subscription(world, "{onAdd: ['Health']}");
  Stamp stamp = subscription.latest().stamp();
  world.spawn("{components: {Health: {}}}");
  const auto refused = [&](const std::string& topics, const std::string& cause) {
    CHECK_THAT(world.failure_status<ObserveRequest>(resume_request(topics, stamp)),
               StartsWith("OUT_OF_RANGE") && Contains(cause) && Contains("include_existing"));
  };
  SECTION("nobody observed the topic") { refused("onAdd: ['Health', 'Frozen']", "on_add Frozen"); }
  SECTION("nobody observed its values") {
    refused("onAdd: ['Health'], includeValues: true", "values");
  }
  SECTION("history has moved on") {
    for (int i = 0; i < 2; ++i) world.spawn("{count: 1000, components: {Health: {}}}");
    refused("onAdd: ['Health']", "limits.history_bytes");
  }
  SECTION("the revision is yet to come") {
    stamp.set_revision(stamp.revision() + 2);
    refused("onAdd: ['Health']", "the latest is");
  }
  SECTION("the stamp is from before a restart, although its revision has recurred") {
    const std::uint64_t revision = stamp.revision();
    stamp = Sandbox().status().stamp();
    REQUIRE(stamp.revision() == revision);
    refused("onAdd: ['Health']", "timeline");
  }
}

}  // namespace orrery::e2e
