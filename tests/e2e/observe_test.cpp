#include <algorithm>
#include <set>

#include "daemon.hpp"

namespace orrery::e2e {
namespace {

constexpr const char* health_lifecycle = R"({onSpawned: true, onDespawned: true, onAdd: ['Health'],
                                            onRemove: ['Health'], includeValues: true})";

double open_observe_streams(const Daemon& daemon) {
  return daemon.metrics().at(R"(orrery_streams{method="Observe"})");
}

}  // namespace

TEST_CASE("Observe reports an entity's lifecycle in order, with the values and causes") {
  const Sandbox world;
  Subscription stream(world, health_lifecycle);
  CHECK_THAT(stream.latest(), Is("{stamp: $0}", json_of(world.status().stamp())));

  const std::uint64_t entity = world.spawn("{components: {Health: {current: 1}, Position: {}}}");
  world.call<UpdateRequest>("{entities: [$0], set: {Health: {current: 2}}}", entity);
  world.call<UpdateRequest>("{entities: [$0], remove: ['Health', 'Position']}", entity);
  world.call<UpdateRequest>("{entities: [$0], remove: ['Health']}", entity);
  world.call<UpdateRequest>("{entities: [$0], columns: [{field: 'Health.max', uints: [3]}]}",
                            entity);
  const Stamp end = world.call<DespawnRequest>("{entities: [$0]}", entity).stamp();

  CHECK(stream.until(end) ==
        Lines{substitute("spawned $0", entity),
              substitute("added Health $0 Health.current=1 Health.max=100", entity),
              substitute("removed Health $0 (removed) Health.current=2 Health.max=100", entity),
              substitute("added Health $0 Health.current=100 Health.max=3", entity),
              substitute("removed Health $0 (despawned) Health.current=100 Health.max=3", entity),
              substitute("despawned $0", entity)});
}

TEST_CASE("an added component's notification has the value that all layers of the write gave") {
  const Sandbox world;
  Subscription stream(world, "{onAdd: ['Position'], includeValues: true}");
  const std::uint64_t a = world.spawn(
      "{components: {Position: {x: 1}}, columns: [{field: 'Position.y', floats: [2]}]}");
  const std::uint64_t b = world.spawn();
  const auto updated = world.call<UpdateRequest>(
      "{entities: [$0], set: {Position: {x: 3}}, columns: [{field: 'Position.y', floats: [4]}]}",
      b);
  CHECK(stream.until(updated.stamp()) ==
        Lines{substitute("added Position $0 Position.x=1 Position.y=2", a),
              substitute("added Position $0 Position.x=3 Position.y=4", b)});
}

TEST_CASE("each stream gets what it asked for, of sparse components and tags too") {
  const Sandbox world;
  Subscription names(world, "{onAdd: ['Name'], onRemove: ['Name'], includeValues: true}");
  Subscription plain(world, "{onRemove: ['Name'], onAdd: ['Frozen']}");
  const std::uint64_t entity = world.spawn("{components: {Name: {text: 'Ann'}, Frozen: {}}}");
  const Stamp end = world.call<DespawnRequest>("{all: true}").stamp();
  CHECK(names.until(end) == Lines{substitute("added Name $0 Name.text=Ann", entity),
                                  substitute("removed Name $0 (despawned) Name.text=Ann", entity)});
  CHECK(plain.until(end) == Lines{substitute("added Frozen $0", entity),
                                  substitute("removed Name $0 (despawned)", entity)});
}

TEST_CASE("a system's despawn is notified with the tick that shows it") {
  const Daemon daemon({"--paused", "--plugin", "million", "--set", "million.entities=0"});
  daemon.step(4);
  const std::uint64_t doomed =
      daemon.spawn("{bundle: 'Character', components: {Health: {current: 0}}}");
  Subscription stream(daemon, "{onDespawned: true}");
  daemon.step(3);
  while (stream.latest().notifications().empty()) stream.read();
  CHECK_THAT(stream.latest().notifications(0),
             Is("{kind: 'KIND_DESPAWNED', tick: 5, rows: 1, entities: [$0]}", doomed));
}

TEST_CASE("a quiet stream's stamp stays fresh") {
  const Sandbox world;
  Subscription stream(world, "{onAdd: ['Frozen']}");
  world.spawn();
  CHECK(stream.until(world.step()).empty());
  CHECK(stream.latest().stamp().tick() == 1);
}

TEST_CASE("include_existing reports what exists, to the new stream alone") {
  const Sandbox world;
  const std::uint64_t ann = world.spawn("{components: {Name: {text: 'Ann'}}}");
  const std::uint64_t source = world.spawn(
      "{components: {Position: {x: 1}}, relations: [{type: 'Likes', target: $0}]}", ann);
  const std::string request =
      "{onSpawned: true, onAdd: ['Name', 'Position', 'Likes'], includeValues: true, "
      "includeExisting: $0}";
  Subscription earlier(world, request, "false");
  Subscription later(world, request, "true");

  CHECK_THAT(later.until(world.status().stamp()),
             Catch::Matchers::UnorderedEquals(Lines{
                 substitute("spawned $0", ann), substitute("added Name $0 Name.text=Ann", ann),
                 substitute("spawned $0", source),
                 substitute("added Position $0 Position.x=1 Position.y=0", source),
                 substitute("added Likes $0 -> $1 Likes.amount=1", source, ann)}));
  const SpawnResponse next = world.call<SpawnRequest>();
  CHECK(earlier.until(next.stamp()) == Lines{substitute("spawned $0", next.entities(0))});
  CHECK(later.until(next.stamp()) == Lines{substitute("spawned $0", next.entities(0))});
}

TEST_CASE("subscribing while every tick spawns and despawns leaves no gap and no repeat") {
  const Daemon daemon({"--plugin", test_plugin("fountain"), "--tick-rate", "1000"});
  std::vector<Subscription> streams;
  for (int i = 0; i < 8; ++i) {
    streams.emplace_back(daemon, "{onSpawned: true, onDespawned: true, includeExisting: true}");
    const std::uint64_t tick = streams.back().latest().stamp().tick();
    REQUIRE(wait_until([&] { return daemon.status().stamp().tick() > tick + 3; }, test_timeout));
  }
  const Stamp end = daemon.call<PauseRequest>().stamp();
  const Ids alive = daemon.select("{}");
  REQUIRE_FALSE(alive.empty());

  for (Subscription& stream : streams) {
    std::set<std::uint64_t> copy;
    for (const std::string& row : stream.until(end)) {
      const std::uint64_t entity = std::stoull(row.substr(row.find(' ')));
      REQUIRE((row.starts_with("spawned") ? copy.insert(entity).second : copy.erase(entity) == 1));
    }
    CHECK(to_vector(copy) == alive);
  }
}

TEST_CASE("500,000 entities are observed, queried and despawned at once by a default client") {
  const Sandbox world;
  constexpr std::uint64_t count = 500'000;
  const auto rows_until = [](client::Stream<ObserveResponse>& stream, const Stamp& stamp) {
    std::uint64_t rows = 0;
    while (true) {
      const ObserveResponse response = stream.next().value();
      for (const Notification& notification : response.notifications())
        rows += notification.entities_size();
      if (!response.partial() && response.stamp().revision() >= stamp.revision()) return rows;
    }
  };
  const auto live = world.call<ObserveRequest>(health_lifecycle);
  live->next();
  const Stamp spawned =
      world.call<SpawnRequest>("{count: $0, components: {Health: {}, Position: {}}}", count)
          .stamp();
  CHECK(rows_until(*live, spawned) == 2 * count);
  CHECK(rows_until(*world.call<ObserveRequest>(
                       "{onAdd: ['Position'], includeValues: true, includeExisting: true}"),
                   spawned) == count);

  const auto query = world.call<QueryRequest>("{fields: ['Position']}");
  std::optional<QueryResponse> response = query->next();
  const DespawnResponse despawned = world.connect().call(parse<DespawnRequest>("{all: true}"));
  std::uint64_t rows = 0;
  for (; response; response = query->next()) {
    CHECK(response->stamp().revision() == spawned.revision());
    for (const Table& table : response->tables()) rows += table.entities_size();
  }
  CHECK(rows == count);
  CHECK(despawned.despawned() == count);
  CHECK(rows_until(*live, despawned.stamp()) == 2 * count);
}

TEST_CASE("a client that stops reading delays no other, and its stream ends without a gap") {
  const Sandbox world({"ORRERY_LIMITS_HISTORY_BYTES=2097152"});
  const std::string names = "{onAdd: ['Name'], includeValues: true}";
  Subscription stalled(world, names);
  Subscription reading(world, names);

  // These writes far exceed what the history and the connection's buffers can hold together.
  Ids written;
  const auto request =
      parse<SpawnRequest>("{components: {Name: {text: '$0'}}}", std::string(500'000, 'x'));
  for (int i = 0; i < 60; ++i) {
    const SpawnResponse response = world.client.call(request);
    written.push_back(response.entities(0));
    REQUIRE(reading.until(response.stamp()).size() == 1);
    world.call<DespawnRequest>("{all: true}");
  }
  CHECK(world.step().tick() == 1);

  Ids received;
  const std::string status = status_of([&] {
    while (received.size() < written.size()) {
      for (const Notification& notification : stalled.read().notifications()) {
        std::ranges::copy(notification.entities(), std::back_inserter(received));
      }
    }
  });
  CHECK_THAT(status, StartsWith("OUT_OF_RANGE"));
  written.resize(received.size());
  CHECK(received == written);
}

TEST_CASE("streams that are cancelled in the middle of a response are all released") {
  const Sandbox world;
  world.spawn("{count: 20, components: {Name: {text: '$0'}}}", std::string(500'000, 'x'));
  const Subscription staying(world, "{onSpawned: true}");
  for (int round = 0; round < 10; ++round) {
    const auto observe =
        world.call<ObserveRequest>("{onAdd: ['Name'], includeValues: true, includeExisting: true}");
    const auto query = world.call<QueryRequest>("{fields: ['Name']}");
    if (round % 2 == 0) continue;
    observe->next();
    query->next();
  }
  CHECK(wait_until([&] { return open_observe_streams(world) == 1; }, test_timeout));
  CHECK(world.status().entities() == 20);
}

}  // namespace orrery::e2e
