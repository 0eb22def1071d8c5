#include <algorithm>
#include <set>

#include "daemon.hpp"

namespace orrery::e2e {
namespace {

std::string shipped_config(const std::string& name) {
  return SOURCE_DIR "/config/" + name + ".toml";
}

// An unoptimised build gets smaller worlds, because it takes minutes where an optimised build takes
// a second.
#ifdef NDEBUG
constexpr bool optimised = true;
#else
constexpr bool optimised = false;
#endif

}  // namespace

TEST_CASE("after 200 ticks the million world has its totals, and one hash at 1, 2 and 8 workers") {
  std::set<std::uint64_t> hashes;
  for (const char* workers : {"1", "2", "8"}) {
    const Daemon daemon(Arguments{"--paused", "--workers", workers, "--config",
                                  shipped_config("orrery"), "--data-dir", "off"} +
                        (optimised ? Arguments{} : Arguments{"--set", "million.entities=5000"}));
    const std::uint64_t at_start = daemon.hash();
    daemon.step(200);
    CHECK(daemon.hash() != at_start);
    hashes.insert(daemon.hash());
    if (optimised) {
      CHECK_THAT(daemon.resource("Totals"),
                 Is("{near_camera: '65824', healthy: '160172', visible: '24257'}"));
    }
  }
  CHECK(hashes.size() == 1);
}

TEST_CASE("Steer sets an entity's course, or is cancelled with the reason") {
  const Daemon daemon({"--plugin", "million", "--set", "million.entities=0"});
  const std::uint64_t body = daemon.spawn("{bundle: 'Body'}");
  const std::uint64_t rock = daemon.spawn("{components: {Transform: {}}}");
  const EmitResponse response = daemon.call<EmitRequest>(R"({inputs: [
    {type: 'Steer', value: {entity: '$0', x: 8, z: -2}},
    {type: 'Steer', value: {entity: '$0', x: 8.5, z: 0}},
    {type: 'Steer', value: {entity: '$1', x: 1, z: 1}},
    {type: 'Steer', value: {entity: '77', x: 1, z: 1}}]})",
                                                         body, rock);

  CHECK_THAT(response.verdicts(0), Is("{outcome: 'OUTCOME_ACCEPTED'}"));
  for (const int refused : {1, 2, 3}) {
    CHECK(response.verdicts(refused).outcome() == Verdict::OUTCOME_CANCELLED);
    CHECK_FALSE(response.verdicts(refused).reason().empty());
  }
  CHECK(daemon.query("{selector: {allOf: ['Velocity']}, fields: ['Velocity.linear.x', "
                     "'Velocity.linear.z']}") ==
        Lines{substitute("$0 Velocity.linear.x=8 Velocity.linear.z=-2", body)});
}

TEST_CASE("a skirmish has deaths within 600 ticks, and one hash at 1, 2 and 8 workers") {
  std::set<std::uint64_t> hashes;
  for (const char* workers : {"1", "2", "8"}) {
    const Daemon daemon({"--paused", "--workers", workers, "--config", shipped_config("skirmish"),
                         "--set", optimised ? "skirmish.units=4000" : "skirmish.units=100"});
    Subscription deaths(daemon, "{onDespawned: true}");
    CHECK_FALSE(deaths.until(daemon.step(600)).empty());
    if (optimised) daemon.step(2400);
    hashes.insert(daemon.hash());
  }
  CHECK(hashes.size() == 1);
}

TEST_CASE("a player joins a skirmish, recruits, gives orders and disbands, by inputs alone") {
  const Daemon daemon({"--plugin", "skirmish", "--set", "skirmish.units=20"});
  const auto send = [&](const std::string& type, const std::string& value) {
    return daemon.call<EmitRequest>("{inputs: [{type: '$0', value: $1}]}", type, value).verdicts(0);
  };
  const auto id_in = [](const Verdict& verdict, const std::string& field) {
    REQUIRE(verdict.outcome() == Verdict::OUTCOME_ACCEPTED);
    return std::stoull(verdict.reply().fields().at(field).string_value());
  };
  const std::uint64_t ann = id_in(send("Join", "{name: 'Ann', team: 0}"), "commander");
  const std::uint64_t bo = id_in(send("Join", "{name: 'Bo', team: 1}"), "commander");
  CHECK_THAT(daemon.component(ann, "Commander").fields().at("name"), Is("'Ann'"));

  const std::string recruit = "{commander: '$0', name: 'Guard', size: $1, at: {x: 0, y: 0}}";
  CHECK_THAT(send("Recruit", substitute(recruit, ann, 5000)).reason(), Contains("supplies"));
  const std::uint64_t squad = id_in(send("Recruit", substitute(recruit, ann, 50)), "squad");
  const Ids units = daemon.select("{related: [{type: 'MemberOf', target: $0}]}", squad);
  REQUIRE_FALSE(units.empty());

  const std::string order = "{commander: '$0', squad: '$1', to: {x: 1, y: 1}}";
  CHECK(send("MoveOrder", substitute(order, ann, squad)).outcome() == Verdict::OUTCOME_ACCEPTED);
  CHECK(send("MoveOrder", substitute(order, bo, squad)).outcome() == Verdict::OUTCOME_CANCELLED);

  send("Disband", substitute("{commander: '$0', squad: '$1'}", ann, squad));
  const Ids alive = daemon.select("{}");
  CHECK(std::ranges::find_first_of(alive, units) == alive.end());
}

}  // namespace orrery::e2e
