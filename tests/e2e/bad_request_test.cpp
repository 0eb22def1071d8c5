#include <google/protobuf/unknown_field_set.h>

#include <limits>

#include "daemon.hpp"

namespace orrery::e2e {
namespace {

/// Pairs an invalid request with the cause that its error must name.
struct BadRequest {
  /// `$0` stands for a live entity.
  const char* json;
  /// The text that the error must contain.
  const char* cause;
};

template <class Request>
void check_invalid(std::initializer_list<BadRequest> requests) {
  const Sandbox world;
  const std::uint64_t alive = world.spawn("{components: {Health: {}, Position: {}}}");
  for (const auto& [json, cause] : requests) {
    CAPTURE(json);
    CHECK_THAT(world.failure_status<Request>(json, alive),
               StartsWith("INVALID_ARGUMENT") && Contains(cause));
  }
  // The refused requests did not use up any entity id.
  CHECK(world.spawn() == alive + 1);
}

}  // namespace

TEST_CASE("a malformed Spawn is refused with an error that names the cause") {
  check_invalid<SpawnRequest>({
      {"{bundle: 'Dragon'}", "Dragon"},
      {"{components: {Helth: {}}}", "Helth"},
      {"{components: {Health: {curent: 1}}}", "curent"},
      {"{components: {Weather: {}}}", "Weather"},
      {"{components: {Likes: {}}}", "Likes"},
      {"{components: {Health: {current: 256}}}", "current"},
      {"{components: {Health: {current: -1}}}", "current"},
      {"{components: {Health: {current: 1.5}}}", "current"},
      {"{components: {Health: {current: true}}}", "current"},
      {"{components: {Health: {current: null}}}", "current"},
      {"{components: {Health: {current: {a: 1}}}}", "current"},
      {"{components: {Position: {x: 1e39}}}", "Position.x"},
      {"{components: {Position: {x: 'NaN'}}}", "Position.x"},
      {"{components: {Name: {text: 5}}}", "text"},
      {"{columns: [{field: 'Position.z', floats: [1]}]}", "z"},
      {"{columns: [{field: 'Position', floats: [1]}]}", "Position"},
      {"{columns: [{field: 'Position.x', ints: [1]}]}", "Position.x"},
      {"{columns: [{field: 'Position.x', floats: [1], doubles: [1]}]}", "Position.x"},
      {"{columns: [{field: 'Position.x', floats: [1, 'Infinity']}]}", "Position.x"},
      {"{columns: [{field: 'Health.max', uints: [1, 256]}]}", "Health.max"},
      {"{count: 3, columns: [{field: 'Position.x', floats: [1, 2]}]}", "Position.x"},
      {"{columns: [{field: 'Position.x', floats: [1]}, {field: 'Position.y', floats: [1, 2]}]}",
       "Position.y"},
      {"{columns: [{field: 'Position.x', floats: [1]}, {field: 'Position.x', floats: [2]}]}",
       "Position.x"},
      {"{relations: [{type: 'Health', target: $0}]}", "Health"},
      {"{relations: [{type: 'Likes', target: $0, value: {much: 1}}]}", "much"},
  });
}

TEST_CASE("a string that is not UTF-8 is refused, and writes nothing to the log") {
  const Sandbox world;
  const std::string log = world.log();
  SpawnRequest request;
  request.set_bundle("\xFF");
  CHECK_THAT(world.failure_status(request),
             StartsWith("INVALID_ARGUMENT") && Contains("not UTF-8"));
  CHECK(world.log() == log);
}

TEST_CASE("a malformed Update is refused, and no part of it applies") {
  check_invalid<UpdateRequest>({
      {"{entities: [$0, $0], set: {Frozen: {}}}", "twice"},
      {"{entities: [$0], remove: ['Position'], set: {Health: {max: 999}}}", "max"},
      {"{entities: [$0], remove: ['Position', 'Helth']}", "Helth"},
      {"{entities: [$0], remove: ['Weather']}", "Weather"},
      {"{entities: [$0], columns: [{field: 'Position.x', floats: [1, 2]}]}", "Position.x"},
      {"{entities: [$0], unrelate: [{type: 'Likes'}]}", "target"},
      {"{entities: [$0], set: {Frozen: {}}, resources: {Health: {}}}", "Health"},
      {"{resources: {Weather: {wind: 1}}, expect: [{field: 'Health.max', value: 1}]}",
       "would not guard"},
      {"{entities: [$0], set: {Frozen: {}}, expect: [{field: 'Health.now', value: 1}]}", "now"},
      {"{resources: {Weather: {wind: 1, rain: 1}}}", "rain"},
  });
}

TEST_CASE("a Despawn with an empty selector, or with two ways to choose entities, is refused") {
  check_invalid<DespawnRequest>({
      {"{selector: {}}", "selector"},
      {"{selector: {noneOf: ['Frozn']}}", "Frozn"},
      {"{entities: [$0], all: true}", "all"},
      {"{entities: [$0], selector: {allOf: ['Health']}}", "selector"},
  });
}

TEST_CASE("a malformed read is refused with an error that names the cause") {
  check_invalid<GetRequest>(
      {{"{resources: ['Wether']}", "Wether"}, {"{resources: ['Health']}", "Health"}});
  check_invalid<QueryRequest>({
      {"{fields: ['Health.cur']}", "cur"},
      {"{fields: ['Weather']}", "Weather"},
      {"{selector: {allOf: ['Helth']}}", "Helth"},
      {"{selector: {related: [{type: 'Likes'}]}}", "target"},
      {"{selector: {related: [{type: 'Health', anyTarget: true}]}}", "Health"},
      {"{selector: {where: [{field: 'Health', value: 1}]}}", "Health"},
      {"{selector: {where: [{field: 'Health.max'}]}}", "Health.max"},
      {"{selector: {where: [{field: 'Health.max', value: 'high'}]}}", "Health.max"},
      {"{selector: {where: [{field: 'Health.max', op: 99, value: 1}]}}", "99"},
  });
  check_invalid<ObserveRequest>({
      {"{onAdd: ['Helth']}", "Helth"},
      {"{onRemove: ['Weather']}", "Weather"},
      {"{onEvent: ['Health']}", "Health"},
  });
}

TEST_CASE("a malformed definition is refused with an error that names the cause") {
  check_invalid<DefineTypeRequest>({
      {"{}", "name"},
      {"{schema: {name: 'Two words'}}", "Two words"},
      {"{schema: {name: 'Shout', kind: 'KIND_EVENT'}}", "Shout"},
      {"{schema: {name: 'Odd', kind: 99}}", "99"},
      {"{schema: {name: 'Odd', cascade: true}}", "cascade"},
      {"{schema: {name: 'Odd', fields: [{name: 'untyped'}]}}", "untyped"},
      {"{schema: {name: 'Odd', fields: [{name: 'a..b', type: 'FIELD_TYPE_U8'}]}}", "a..b"},
      {"{schema: {name: 'Odd', fields: [{name: 'text', type: 'FIELD_TYPE_LIST'}]}}", "text"},
      {"{schema: {name: 'Odd', fields: [{name: 'big', type: 'FIELD_TYPE_U8', defaultValue: 256}]}}",
       "big"},
      {R"({schema: {name: 'Odd', fields: [{name: 'twin', type: 'FIELD_TYPE_U8'},
                                          {name: 'twin', type: 'FIELD_TYPE_U8'}]}})",
       "twin"},
      {R"({schema: {name: 'Odd', fields: [{name: 'leaf', type: 'FIELD_TYPE_U8'},
                                          {name: 'leaf.x', type: 'FIELD_TYPE_U8'}]}})",
       "leaf"},
  });
}

TEST_CASE("a value with no kind, and a NaN, are refused") {
  const Sandbox world;
  SpawnRequest request;
  auto& x = (*(*request.mutable_components())["Position"].mutable_fields())["x"];
  CHECK_THAT(world.failure_status(request),
             StartsWith("INVALID_ARGUMENT") && Contains("Position.x"));
  x.set_number_value(std::numeric_limits<double>::quiet_NaN());
  CHECK_THAT(world.failure_status(request),
             StartsWith("INVALID_ARGUMENT") && Contains("Position.x"));
}

TEST_CASE("a request field from a newer protocol is refused, even in a nested message") {
  const Sandbox world;
  world.spawn("{components: {Health: {}}}");
  auto request = parse<DespawnRequest>("{selector: {allOf: ['Health']}}");
  Message* part =
      GENERATE(true, false) ? static_cast<Message*>(&request) : request.mutable_selector();
  part->GetReflection()->MutableUnknownFields(part)->AddVarint(99, 1);
  CHECK_THAT(world.failure_status(request), StartsWith("INVALID_ARGUMENT") && Contains("99"));
}

TEST_CASE("an error cuts a long name short") {
  const Sandbox world;
  const std::string status =
      world.failure_status<SpawnRequest>("{bundle: '$0'}", std::string(100'000, 'x'));
  CHECK_THAT(status, StartsWith("INVALID_ARGUMENT") && Contains("xxxx"));
  CHECK(status.size() < 500);
}

TEST_CASE("a request past a stated limit is refused with the limit, and one at it is served") {
  const Sandbox world({"ORRERY_LIMITS_ENTITIES=10", "ORRERY_LIMITS_TYPES=8",
                       "ORRERY_LIMITS_FIELDS=2", "ORRERY_LIMITS_STRING_BYTES=100",
                       "ORRERY_LIMITS_REQUEST_BYTES=65536", "ORRERY_LIMITS_STREAMS=3"});
  const auto exhausted = StartsWith("RESOURCE_EXHAUSTED");
  const std::string spawn_with_name = "{components: {Name: {text: '$0'}}}";
  CHECK_THAT(world.failure_status<SpawnRequest>("{count: 500001}"),
             exhausted && Contains("500000"));
  CHECK_THAT(world.failure_status<SpawnRequest>(spawn_with_name, std::string(70'000, 'x')),
             exhausted && Contains("65536"));
  CHECK_THAT(world.failure_status<SpawnRequest>(spawn_with_name, std::string(101, 'x')),
             exhausted && Contains("100"));
  world.spawn(spawn_with_name, std::string(100, 'x'));

  CHECK_THAT(world.failure_status<SpawnRequest>("{count: 10}"), exhausted && Contains("10"));
  world.spawn("{count: 9}");

  CHECK_THAT(world.failure_status<DefineTypeRequest>(R"({schema: {name: 'Wide', fields: [
    {name: 'a', type: 'FIELD_TYPE_U8'}, {name: 'b', type: 'FIELD_TYPE_U8'},
    {name: 'c', type: 'FIELD_TYPE_U8'}]}})"),
             exhausted && Contains("2"));
  world.call<DefineTypeRequest>("{schema: {name: 'Eighth'}}");
  CHECK_THAT(world.failure_status<DefineTypeRequest>("{schema: {name: 'Ninth'}}"),
             exhausted && Contains("8"));

  const std::string spawns = "{onSpawned: true}";
  const std::array<Subscription, 3> streams{{{world, spawns}, {world, spawns}, {world, spawns}}};
  CHECK_THAT(world.failure_status<ObserveRequest>(spawns), exhausted && Contains("3"));
}

TEST_CASE("a unary response that is too large for a default client is refused") {
  const Sandbox world;
  const auto large = world.call<SpawnRequest>("{count: 5, components: {Name: {text: '$0'}}}",
                                              std::string(1'000'000, 'x'));
  GetRequest request;
  *request.mutable_entities() = large.entities();
  // The client's own size limit gives the same code with another message, which must not be the
  // cause here.
  CHECK_THAT(world.failure_status(request),
             StartsWith("RESOURCE_EXHAUSTED") && !Contains("Received message larger"));
  CHECK(world.query("{fields: ['Name']}").size() == 5);
}

}  // namespace orrery::e2e
