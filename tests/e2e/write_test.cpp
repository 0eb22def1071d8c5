#include "daemon.hpp"

namespace orrery::e2e {

TEST_CASE("Spawn layers defaults, the bundle, components and columns, in that order") {
  const Daemon daemon({"--paused", "--plugin", "million", "--set", "million.entities=0"});
  const SpawnResponse spawned = daemon.call<SpawnRequest>(R"({
    bundle: 'Character',
    components: {Health: {current: 40}, Transform: {position: {x: 1, y: 2}}},
    columns: [{field: 'Transform.position.x', floats: [7, 8]},
              {field: 'Sprite.frame', uints: [5, 6]}]})");
  REQUIRE(spawned.entities_size() == 2);
  CHECK_THAT(daemon.get(spawned.entities(1)), Is(R"({id: $0, components: {
    Transform: {position: {x: 8, y: 2, z: 0}, rotation: {x: 0, y: 0, z: 0, w: 1},
                scale: {x: 1, y: 1, z: 1}},
    Velocity: {linear: {x: 0, y: 0, z: 0}, angular: {x: 0, y: 0, z: 0}},
    Mass: {value: 1}, Health: {current: 40, max: 100}, Sprite: {frame: 6, anim_id: 0}}})",
                                                 spawned.entities(1)));
}

TEST_CASE("Spawn makes one bare entity from an empty request, and `count` copies of one value") {
  const Sandbox world;
  const SpawnResponse bare = world.call<SpawnRequest>();
  REQUIRE(bare.entities_size() == 1);
  CHECK(bare.entities(0) != 0);
  CHECK_THAT(world.get(bare.entities(0)), Is("{id: $0}", bare.entities(0)));

  const auto three = world.call<SpawnRequest>("{count: 3, components: {Health: {max: 7}}}");
  CHECK(three.entities_size() == 3);
  CHECK(world.select("{where: [{field: 'Health.max', value: 7}]}") == to_vector(three.entities()));
  CHECK(world.status().entities() == 4);
}

TEST_CASE("a despawned id stays dead after its slot is reused") {
  const Sandbox world;
  const std::uint64_t old = world.spawn("{components: {Name: {text: 'old'}}}");
  world.call<DespawnRequest>("{entities: [$0]}", old);
  const std::uint64_t reused = world.spawn();
  CHECK(reused != old);
  CHECK(static_cast<std::uint32_t>(reused) == static_cast<std::uint32_t>(old));
  CHECK_THAT(world.get(reused), Is("{id: $0}", reused));

  const std::string id = std::to_string(old);
  CHECK_THAT(world.failure_status<GetRequest>("{entities: [$0]}", old),
             StartsWith("NOT_FOUND") && Contains(id));
  CHECK_THAT(world.failure_status<UpdateRequest>("{entities: [$0], set: {Frozen: {}}}", old),
             StartsWith("NOT_FOUND") && Contains(id));
  CHECK_THAT(world.failure_status<DespawnRequest>("{entities: [$0]}", old),
             StartsWith("NOT_FOUND") && Contains(id));
}

TEST_CASE("Despawn takes ids, a selector or everything") {
  const Sandbox world;
  const std::uint64_t plain = world.spawn();
  const std::uint64_t frozen = world.spawn("{components: {Frozen: {}}}");
  const std::uint64_t hurt = world.spawn("{components: {Health: {current: 5}}}");

  CHECK(world.call<DespawnRequest>().despawned() == 0);
  CHECK(world.call<DespawnRequest>("{entities: [$0, $0]}", plain).despawned() == 1);
  CHECK_THAT(world.failure_status<DespawnRequest>("{entities: [$0, $1]}", frozen, plain),
             StartsWith("NOT_FOUND"));
  CHECK(world.select("{}") == Ids{frozen, hurt});

  SECTION("ignore_missing skips the dead") {
    CHECK(world.call<DespawnRequest>("{entities: [$0, $1], ignoreMissing: true}", frozen, plain)
              .despawned() == 1);
    CHECK(world.select("{}") == Ids{hurt});
  }
  SECTION("by selector") {
    CHECK(world
              .call<DespawnRequest>(
                  "{selector: {where: [{field: 'Health.current', op: 'OP_LT', value: 9}]}}")
              .despawned() == 1);
    CHECK(world.select("{}") == Ids{frozen});
  }
  SECTION("everything") {
    CHECK(world.call<DespawnRequest>("{all: true}").despawned() == 2);
    CHECK(world.status().entities() == 0);
  }
}

TEST_CASE("Update keeps the fields left out, and gives a new component its defaults") {
  const Sandbox world;
  const std::uint64_t a = world.spawn("{components: {Health: {current: 1, max: 2}}}");
  const std::uint64_t b = world.spawn("{components: {Position: {x: 3}}}");
  world.call<UpdateRequest>(R"({entities: [$0, $1], set: {Health: {current: 9}}, remove: ['Frozen'],
                                columns: [{field: 'Position.y', floats: [4, 5]}]})",
                            a, b);
  CHECK_THAT(world.get(a),
             Is("{id: $0, components: {Health: {current: 9, max: 2}, Position: {x: 0, y: 4}}}", a));
  CHECK_THAT(
      world.get(b),
      Is("{id: $0, components: {Health: {current: 9, max: 100}, Position: {x: 3, y: 5}}}", b));
}

TEST_CASE("Update removes, then sets, then applies columns") {
  const Sandbox world;
  const std::uint64_t entity =
      world.spawn("{components: {Health: {current: 1, max: 2}, Frozen: {}}}");
  world.call<UpdateRequest>(R"({entities: [$0], remove: ['Health', 'Frozen'],
    set: {Health: {current: 8}}, columns: [{field: 'Health.current', uints: [9]}]})",
                            entity);
  CHECK_THAT(world.get(entity),
             Is("{id: $0, components: {Health: {current: 9, max: 100}}}", entity));
}

TEST_CASE("Update with an expectation applies to all of its entities or to none") {
  const Sandbox world;
  const std::uint64_t a = world.spawn("{components: {Health: {current: 10}}}");
  const std::uint64_t b = world.spawn("{components: {Health: {current: 20}}}");
  const std::uint64_t without = world.spawn();
  const std::string update = R"({entities: [$0, $1], set: {Health: {current: 0}},
    resources: {Weather: {wind: 9}}, expect: [{field: 'Health.current', op: 'OP_LE', value: $2}]})";

  CHECK_THAT(world.failure_status<UpdateRequest>(update, a, b, 10),
             StartsWith("ABORTED") && Contains("Health.current") && Contains(std::to_string(b)));
  CHECK_THAT(world.failure_status<UpdateRequest>(update, a, without, 200), StartsWith("ABORTED"));
  world.call<UpdateRequest>(update, a, b, 20);
  CHECK(world.select("{where: [{field: 'Health.current', value: 0}]}") == Ids{a, b});
}

TEST_CASE("a resource starts at its defaults, and Update sets the fields that it names") {
  const Sandbox world;
  CHECK_THAT(world.resource("Weather"), Is("{wind: 3, sky: ''}"));
  world.call<UpdateRequest>("{resources: {Weather: {sky: 'grey'}}}");
  world.call<UpdateRequest>("{resources: {Weather: {wind: 0.1}}}");
  CHECK_THAT(world.resource("Weather"), Is("{wind: 0.1, sky: 'grey'}"));
}

TEST_CASE("writes and ticks raise the revision, and reads do not") {
  const Sandbox world;
  const Stamp start = world.status().stamp();
  const Stamp written = world.call<SpawnRequest>().stamp();
  CHECK(written.timeline() == start.timeline());
  CHECK(written.revision() > start.revision());
  CHECK(written.tick() == 0);
  CHECK(written.schema_version() == start.schema_version());
  CHECK_THAT(world.call<GetRequest>().stamp(), Is(json_of(written)));

  const Stamp ticked = world.step();
  CHECK(ticked.revision() > written.revision());
  CHECK(ticked.tick() == 1);
}

TEST_CASE("a write for another timeline is aborted") {
  const Sandbox world;
  const std::uint64_t own = world.status().stamp().timeline();
  const std::uint64_t other = Sandbox().status().stamp().timeline();
  REQUIRE(own != other);
  CHECK_THAT(world.failure_status<SpawnRequest>("{options: {timeline: '$0'}}", other),
             StartsWith("ABORTED") && Contains("timeline"));
  CHECK(world.call<SpawnRequest>("{options: {timeline: '$0'}}", own).entities_size() == 1);
}

TEST_CASE("a repeated request_id changes nothing and gets the first response") {
  const Sandbox world;
  const auto repeats = [&](const auto& request, const std::string& meanwhile) {
    const std::string first = json_of(world.client.call(request));
    world.call<UpdateRequest>(meanwhile);
    const std::string before = json_of(world.call<HashRequest>());
    CHECK_THAT(world.connect().call(request), Is(first));
    CHECK_THAT(world.call<HashRequest>(), Is(before));
  };
  repeats(parse<SpawnRequest>("{count: 2, components: {Health: {current: 1, max: 2}, Frozen: {}, "
                              "Position: {}}, options: {requestId: 'a'}}"),
          "{resources: {Weather: {wind: 1}}}");
  repeats(parse<UpdateRequest>("{resources: {Weather: {wind: 2}}, options: {requestId: 'b'}}"),
          "{resources: {Weather: {wind: 4}}}");
  repeats(parse<DespawnRequest>("{entities: [$0], options: {requestId: 'c'}}", world.spawn()),
          "{resources: {Weather: {wind: 5}}}");
  repeats(parse<DefineTypeRequest>("{schema: {name: 'Wet'}, options: {requestId: 'd'}}"),
          "{resources: {Weather: {wind: 6}}}");
  CHECK(world.status().entities() == 2);
}

TEST_CASE("a request_id cannot be reused for another request once its request has succeeded") {
  const Sandbox world;
  CHECK_THAT(world.failure_status<DespawnRequest>("{entities: [77], options: {requestId: 'once'}}"),
             StartsWith("NOT_FOUND"));
  world.spawn("{options: {requestId: 'once'}}");
  CHECK_THAT(world.failure_status<SpawnRequest>("{count: 2, options: {requestId: 'once'}}"),
             StartsWith("INVALID_ARGUMENT") && Contains("once"));
  CHECK_THAT(world.failure_status<DespawnRequest>("{all: true, options: {requestId: 'once'}}"),
             StartsWith("INVALID_ARGUMENT") && Contains("once"));
}

}  // namespace orrery::e2e
