// Selectors of ids and of missing relations, and reads of relations and resources.

#include <algorithm>

#include "watcher.hpp"

namespace orrery::e2e {
namespace {

/// Three entities, of which the first likes the other two, and the second likes the third.
struct Friends {
  Friends() {
    like(ann, bob, 1);
    like(ann, cat, 2);
    like(bob, cat, 3);
  }

  void like(std::uint64_t source, std::uint64_t target, int amount) const {
    world.call<UpdateRequest>(
        "{entities: [$0], relate: [{type: 'Likes', target: $1, value: {amount: $2}}]}", source,
        target, amount);
  }
  static std::string likes(std::uint64_t source, std::uint64_t target, int amount) {
    return substitute("Likes $0 -> $1 Likes.amount=$2", source, target, amount);
  }

  const Sandbox world;
  const std::uint64_t ann = world.spawn("{components: {Position: {x: 1}}}");
  const std::uint64_t bob = world.spawn("{components: {Position: {x: 2}}}");
  const std::uint64_t cat = world.spawn("{components: {Position: {x: 9}, Frozen: {}}}");
};

}  // namespace

TEST_CASE_METHOD(Friends, "a selector can name ids, and relations that an entity must not have") {
  CHECK(world.select("{entities: {ids: [$0, $1, $0, 0, 77]}}", cat, ann) == Ids{ann, cat});
  CHECK(world.select("{entities: {ids: [$0, $1]}, noneOf: ['Frozen']}", cat, ann) == Ids{ann});
  CHECK(world.select("{entities: {}}").empty());
  CHECK(world.select("{notRelated: [{type: 'Likes', anyTarget: true}]}") == Ids{cat});
  CHECK(world.select("{notRelated: [{type: 'Likes', target: $0}]}", bob) == Ids{bob, cat});
  CHECK(world.select("{notRelated: [{type: 'Likes', target: 77}]}") == Ids{ann, bob, cat});
  CHECK_THAT(world.failure_status<QueryRequest>("{selector: {notRelated: [{type: 'Likes'}]}}"),
             Contains("any_target"));
}

TEST_CASE_METHOD(Friends, "a Despawn whose selector has an empty list of ids despawns nothing") {
  const auto despawned = [&](const std::string& selector) {
    return world.call<DespawnRequest>("{selector: {$0}}", selector).despawned();
  };
  CHECK(despawned("entities: {}") == 0);
  CHECK(despawned("allOf: ['Position'], entities: {ids: []}") == 0);
  CHECK(despawned(substitute("noneOf: ['Frozen'], entities: {ids: [$0, $1]}", ann, cat)) == 1);
  CHECK(despawned("notRelated: [{type: 'Likes', anyTarget: true}]") == 1);
  CHECK(world.select("{}") == Ids{bob});
}

TEST_CASE_METHOD(Friends, "Query sends the relations of the entities that it sends") {
  const auto lines = [&](const std::string& terms) {
    return Replica(world, parse<QueryRequest>("{relations: ['Likes', 'ChildOf'], $0}", terms))
        .lines();
  };
  CHECK(lines("selector: {noneOf: ['Frozen']}") == Lines{std::to_string(ann), std::to_string(bob),
                                                         likes(ann, bob, 1), likes(ann, cat, 2),
                                                         likes(bob, cat, 3)});
  CHECK(lines("limit: 1") == Lines{std::to_string(ann), likes(ann, bob, 1), likes(ann, cat, 2)});
  CHECK_THAT(world.failure_status<QueryRequest>("{relations: ['Position']}"),
             Contains("not a relation"));
}

TEST_CASE_METHOD(Friends, "Query splits 300,000 relations into responses that a client accepts") {
  world.spawn("{count: 300000, relations: [{type: 'Likes', target: $0}]}", ann);
  const auto stream = world.call<QueryRequest>("{relations: ['Likes.amount']}");
  std::int64_t to_ann = 0;
  std::int64_t amounts = 0;
  while (const auto response = stream->next()) {
    for (const Table& table : response->relations()) {
      REQUIRE(table.targets_size() == table.entities_size());
      to_ann += std::ranges::count(table.targets(), ann);
      amounts += table.columns(0).ints_size();
    }
  }
  CHECK(to_ann == 300'000);
  CHECK(amounts == 300'003);
}

TEST_CASE_METHOD(Friends, "a view follows the relations of its entities, with their values") {
  Watcher watcher(world, R"({set: [{relations: ['Likes'], region:
      {axes: ['Position.x', 'Position.y'], center: [0, 0], radius: 5}}]})");
  const auto held = [&] {
    Lines lines = watcher.lines(0);
    std::erase_if(lines, [](const std::string& line) { return !line.starts_with("Likes"); });
    return lines;
  };
  CHECK(held() == Lines{likes(ann, bob, 1), likes(ann, cat, 2), likes(bob, cat, 3)});

  like(ann, cat, 7);
  CHECK_THAT(watcher.catch_up().deltas(0),
             Is(R"({related: [{components: ['Likes'], entities: [$0], targets: [$1],
                               columns: [{field: 'Likes.amount', ints: [7]}]}]})",
                ann, cat));
  world.call<UpdateRequest>("{entities: [$0], set: {Position: {x: 6}}}", bob);
  CHECK(held() == Lines{likes(ann, bob, 1), likes(ann, cat, 7)});
  world.call<DespawnRequest>("{entities: [$0]}", cat);
  CHECK(held() == Lines{likes(ann, bob, 1)});
  watcher.send("{set: [{}]}");
  CHECK(held().empty());
}

TEST_CASE_METHOD(Friends, "a view of resources gets what changed in them, and no entities") {
  Watcher watcher(world, R"({set: [{resources: ['Weather']},
      {id: 1, resources: ['Weather.sky'], selector: {allOf: ['Frozen']}}]})");
  CHECK(watcher.lines(0) == Lines{"Weather Weather.sky= Weather.wind=3"});
  CHECK(watcher.lines(1) == Lines{std::to_string(cat), "Weather Weather.sky="});
  world.step();
  CHECK(watcher.catch_up().deltas().empty());

  world.call<UpdateRequest>("{resources: {Weather: {wind: 5}}}");
  REQUIRE(watcher.catch_up().deltas_size() == 1);
  CHECK_THAT(watcher.catch_up().deltas(0), Is(R"({resources: [{components: ['Weather'],
      columns: [{field: 'Weather.wind', doubles: [5]}]}]})"));
  watcher.send("{set: [{resources: ['Weather.wind']}, {id: 1, resources: ['Position']}]}");
  CHECK(watcher.lines(0) == Lines{"Weather Weather.wind=5"});
  CHECK_THAT(watcher.delta_lines().at(0), Contains("Position is not a resource"));
}

TEST_CASE_METHOD(Friends, "a view of ids holds those that are alive and meet its other terms") {
  Watcher watcher(world, R"({set: [{selector: {entities: {ids: [$0, $1]}}},
      {id: 1, selector: {entities: {ids: [$0, $1]}},
       region: {axes: ['Position.x', 'Position.y'], center: [0, 0], radius: 5}},
      {id: 2, selector: {entities: {}}}]})",
                  ann, cat);
  CHECK(watcher.ids(0) == Ids{ann, cat});
  CHECK(watcher.ids(1) == Ids{ann});
  CHECK(watcher.ids(2).empty());
  world.call<DespawnRequest>("{entities: [$0]}", ann);
  world.spawn("{components: {Position: {}}}");
  CHECK(watcher.ids(0) == Ids{cat});
  CHECK(watcher.ids(1).empty());
}

TEST_CASE("rows that each change a different element of an array cost only those elements") {
  constexpr int rows = 200;
  const Daemon daemon({"--paused"});
  auto define = parse<DefineTypeRequest>("{schema: {name: 'Tally'}}");
  for (int i = 0; i < 1024; ++i) {
    *define.mutable_schema()->add_fields() =
        parse<Field>("{name: 'marks.$0', type: 'FIELD_TYPE_U16'}", i);
  }
  daemon.client.call(define);
  UpdateRequest diagonal;
  *diagonal.mutable_entities() =
      daemon.call<SpawnRequest>("{count: $0, components: {Tally: {}}}", rows).entities();
  for (int row = 0; row < rows; ++row) {
    Column& column = *diagonal.add_columns() = parse<Column>("{field: 'Tally.marks.$0'}", 5 * row);
    for (int i = 0; i < rows; ++i) column.add_uints(i == row ? 1 : 0);
  }
  Watcher watcher(daemon, "{set: [{fields: ['Tally']}]}");
  watcher.catch_up();
  daemon.client.call(diagonal);
  const WatchResponse& frame = watcher.catch_up();
  CHECK(frame.ByteSizeLong() < std::size_t{rows} * 60);
  // A client that knows only `updated` stays correct.
  CHECK(frame.deltas(0).edited().empty());
  CHECK((watcher.lines(0) == Replica(daemon, parse<QueryRequest>("{fields: ['Tally']}")).lines()));
}

}  // namespace orrery::e2e
