#include <sys/resource.h>

#include "homestead_fixture.hpp"

namespace orrery::e2e {
namespace {

/// Returns a JSON list that repeats one element.
std::string repeated_json(const std::string& element, int count) {
  std::string list = "[" + element;
  for (int i = 1; i < count; ++i) (list += ',') += element;
  return list + "]";
}

}  // namespace

TEST_CASE_METHOD(HomesteadFixture, "what Get returns of containers can be written back") {
  set(
      substitute("{Bag: {hand: {item: 2}}, Shop: {prices: {'0': 5, '1': 7},"
                 " customers: {'a.b': ['$0'], '0': [], '': []}}}",
                 pioneer));
  CHECK_THAT(daemon->component(pioneer, "Bag"),
             Is("{slots: [{item: 0, count: 1}, {item: 1, count: 3}], hand: {item: 2, count: 1},"
                " label: 'pack', gold: 0}"));
  CHECK_THAT(
      daemon->component(pioneer, "Shop"),
      Is("{prices: {'0': 5, '1': 7}, customers: {'a.b': ['$0'], '0': [], '': []}}", pioneer));

  const Entity before = daemon->get(pioneer);
  set("{Bag: {slots: [], hand: null}, Shop: {prices: {'2': 1}, customers: {}}}");
  CHECK_THAT(daemon->component(pioneer, "Bag"),
             Is("{slots: [], hand: null, label: 'pack', gold: 0}"));
  CHECK_THAT(daemon->component(pioneer, "Shop"), Is("{prices: {'2': 1}, customers: {}}"));
  auto update = parse<UpdateRequest>("{entities: ['$0']}", pioneer);
  *update.mutable_set() = before.components();
  daemon->client.call(update);
  CHECK_THAT(daemon->get(pioneer), Is(json_of(before)));
}

TEST_CASE_METHOD(HomesteadFixture, "a new element starts from defaults, and an old one merges") {
  set("{Bag: {slots: [{count: 9}, {}], hand: {count: 4}}}");
  set("{Bag: {slots: {'1': {item: 2}}, hand: {item: 0}}}");
  CHECK_THAT(field("Bag", "slots"), Is("[{item: 1, count: 9}, {item: 2, count: 1}]"));
  CHECK_THAT(field("Bag", "hand"), Is("{item: 0, count: 4}"));
  set("{Bag: {hand: null}}");
  set("{Bag: {hand: {}}}");
  CHECK_THAT(field("Bag", "hand"), Is("{item: 1, count: 1}"));
}

TEST_CASE_METHOD(HomesteadFixture,
                 "paths append in numeric order, and indices are the old list's") {
  std::string appends;
  for (int i = 2; i < 12; ++i) appends += substitute("'slots.$0.count': $0,", i);
  set("{Bag: {" + appends + " gold: 1}}");
  CHECK(field("Bag", "slots").list_value().values_size() == 12);
  CHECK_THAT(field("Bag", "slots").list_value().values(10), Is("{item: 1, count: 10}"));

  set("{Bag: {slots: [{count: 0}, {count: 1}, {count: 2}, {count: 3}]}}");
  set("{Bag: {'slots.0': null, 'slots.2': null, 'slots.3.item': 0, 'slots.4.count': 4}}");
  CHECK_THAT(field("Bag", "slots"),
             Is("[{item: 1, count: 1}, {item: 0, count: 3}, {item: 1, count: 4}]"));
}

TEST_CASE_METHOD(HomesteadFixture, "paths add, change and remove a map's entries") {
  set("{Shop: {prices: {'1': 7}, customers: {b: ['1'], d: []}}}");
  set(R"({Shop: {'prices.2': 9, 'prices.0': 5, 'prices.1': null, 'customers.a\\.x.0': '4',
                 'customers.b.1': '2', 'customers.c': null, 'customers.e.0': null}})");
  CHECK_THAT(daemon->component(pioneer, "Shop"),
             Is("{prices: {'0': 5, '2': 9}, customers: {'a.x': ['4'], b: ['1', '2'], d: []}}"));
}

TEST_CASE_METHOD(HomesteadFixture,
                 "a wrong container is refused by its path, and nothing changes") {
  const auto [value, message] = GENERATE(table<std::string, std::string>({
      {"slots: [{}, {count: 256}]", "Bag.slots.1.count takes 0 to 255, not 256"},
      {"'slots.3.count': -1", "Bag.slots.3.count takes 0 to 255, not -1"},
      {"slots: [{cont: 1}]", R"(Bag.slots.0 has no field "cont"; did you mean "count"?)"},
      {"slots: 3", "Bag.slots takes a list, not the number 3"},
      {"slots: null", "Bag.slots takes a list, not null"},
      {"slots: [null]", "Bag.slots.0 takes an object, not null"},
      {"hand: []", "Bag.hand takes an object, not a list"},
      {"slots: {first: {}}", R"(Bag.slots takes an index, not "first")"},
      {"'slots.0.count': null", "Bag.slots.0.count takes a whole number that fits u8, not null"},
      {"'slots.3.count': 1", "Bag.slots has 2 elements, so it has no element 3"},
      {"'slots.2': null", "Bag.slots has 2 elements, so it has no element 2"},
      {"slots: [], 'slots.0': {}", "Bag.slots.0 is given twice, once as part of Bag.slots"},
      {"'slots.0': {count: 1}, 'slots.0.count': 1", "Bag.slots.0.count is given twice"},
      {"'slots.0': null, slots: {'0': {}}", "Bag.slots.0 is given twice"},
  }));
  CHECK(refusal("{Shop: {}, Bag: {gold: 5, " + value + "}}") == "INVALID_ARGUMENT: " + message);
}

TEST_CASE_METHOD(HomesteadFixture, "a path that fits only some stored values changes none") {
  const std::uint64_t empty_handed = daemon->spawn("{components: {Bag: {}}}");
  const std::string refused = "INVALID_ARGUMENT: Bag.slots has 0 elements, so it has no element 1";
  CHECK(daemon->failure_status<UpdateRequest>(
            "{entities: ['$0', '$1'], remove: ['Settler'], set: {Bag: {'slots.1.count': 5}}}",
            pioneer, empty_handed) == refused);
  CHECK(daemon->failure_status<UpdateRequest>(
            "{entities: ['$0'], remove: ['Bag'], set: {Bag: {'slots.1.count': 5}}}", pioneer) ==
        refused);
  CHECK(daemon->failure_status<SpawnRequest>("{components: {Bag: {'slots.1.count': 5}}}") ==
        refused);
  CHECK_THAT(daemon->failure_status<UpdateRequest>(
                 "{entities: ['$0'], set: {Bag: {gold: 1}}, resources: {Chronicle: {'days.1': 5}}}",
                 pioneer),
             EndsWith("Chronicle.days has 0 elements, so it has no element 1"));
  CHECK_THAT(daemon->failure_status<UpdateRequest>(
                 "{entities: ['$0'], set: {Bag: {gold: 1}},"
                 " relate: [{type: 'Owes', target: '$0', value: {'goods.1': {}}}]}",
                 pioneer),
             EndsWith("Owes.goods has 0 elements, so it has no element 1"));

  daemon->call<UpdateRequest>(
      "{entities: ['$0'], remove: ['Bag'], set: {Bag: {'slots.0.count': 5}}}", pioneer);
  CHECK_THAT(field("Bag", "slots"), Is("[{item: 1, count: 5}]"));
}

TEST_CASE_METHOD(HomesteadFixture, "columns give containers, and parts of them, row by row") {
  const auto spawned = daemon->call<SpawnRequest>(
      "{bundle: 'Pioneer', components: {Bag: {'slots.2.count': 7}}, columns: ["
      " {field: 'Bag.slots.2.item', uints: [0, 2]}, {field: 'Bag.slots.0', values: [null, {}]},"
      " {field: 'Bag.slots.1', values: [{count: 8}, null]},"
      " {field: 'Bag.hand', values: [null, {count: 2}]},"
      " {field: 'Shop.prices', values: [{'0': 1}, {}]}]}");
  const Ids ids = to_vector(spawned.entities());
  CHECK_THAT(daemon->component(ids.at(0), "Bag"),
             Is("{slots: [{item: 1, count: 8}, {item: 0, count: 7}], hand: null, label: 'pack',"
                " gold: 0}"));
  CHECK_THAT(daemon->component(ids.at(1), "Bag"),
             Is("{slots: [{item: 0, count: 1}, {item: 2, count: 7}], hand: {item: 1, count: 2},"
                " label: 'pack', gold: 0}"));

  const std::string update = substitute("{entities: ['$0', '$1'], columns: ", ids[0], ids[1]);
  daemon->call<UpdateRequest>(update + "[{field: 'Shop.prices.2', uints: [3, 4]}]}");
  CHECK_THAT(daemon->component(ids[0], "Shop"), Is("{prices: {'0': 1, '2': 3}, customers: {}}"));
  CHECK_THAT(daemon->component(ids[1], "Shop"), Is("{prices: {'2': 4}, customers: {}}"));
  CHECK_THAT(
      daemon->failure_status<UpdateRequest>(update + "[{field: 'Bag.slots', uints: [3, 4]}]}"),
      EndsWith("so its column fills `values` alone"));
  CHECK_THAT(
      daemon->failure_status<UpdateRequest>(update + "[{field: 'Bag.slots.0.count', uints: [3, 4]},"
                                                     " {field: 'Bag.slots.0', values: [{}, {}]}]}"),
      EndsWith("Bag.slots.0 is given twice"));
}

TEST_CASE_METHOD(HomesteadFixture, "comparisons take containers, paths and null") {
  const std::uint64_t other = daemon->spawn("{components: {Bag: {hand: {}}}}");
  const auto where = [&](const std::string& term) { return daemon->select("{where: [$0]}", term); };
  CHECK(where("{field: 'Bag.slots.1.count', op: 'OP_GT', value: 2}") == Ids{pioneer});
  CHECK(where("{field: 'Bag.slots.1.count', op: 'OP_LT', value: 2}").empty());
  CHECK(where("{field: 'Bag.slots.0', value: null}") == Ids{other});
  CHECK(where("{field: 'Bag.slots', op: 'OP_NE', value: []}") == Ids{pioneer});
  CHECK(where("{field: 'Bag.hand', value: {item: 1, count: 1}}") == Ids{other});

  const auto expecting = [&](const std::string& term) {
    return daemon->failure_status<UpdateRequest>(
        "{entities: ['$0'], set: {Bag: {gold: 1}}, expect: [$1]}", pioneer, term);
  };
  CHECK_THAT(expecting("{field: 'Bag.slots.1.count', value: 2}"),
             StartsWith("ABORTED: the expectation on Bag.slots.1.count does not hold"));
  CHECK_THAT(expecting("{field: 'Bag.slots', op: 'OP_LT', value: []}"),
             StartsWith("INVALID_ARGUMENT: Bag.slots can only be equal or not equal"));
  CHECK(expecting("{field: 'Bag.hand', value: {item: 1}}") ==
        "INVALID_ARGUMENT: Bag.hand.count is missing; a comparison gives every field");
}

TEST_CASE_METHOD(HomesteadFixture, "inputs, replies, events and relations carry containers") {
  Subscription stream(*daemon, "{onEvent: ['Received'], onAdd: ['Owes'], includeValues: true}");
  CHECK_THAT(
      verdict_on(substitute(
          "{type: 'Give', value: {to: '$0', stacks: [{item: 'shield', count: 2}]}}", pioneer)),
      Is("{outcome: 'OUTCOME_ACCEPTED', reply: {weights: {'0': 30, '1': 6, '2': 100}, slots:"
         " [{item: 0, count: 1}, {item: 1, count: 3}, {item: 2, count: 2}]}}"));
  daemon->step();
  while (stream.read().notifications().empty()) continue;
  CHECK_THAT(stream.latest().notifications(0).columns(0),
             Is("{field: 'Received.stacks', values: [[{item: 2, count: 2}]]}"));

  daemon->call<UpdateRequest>(
      "{entities: ['$0'], relate: [{type: 'Owes', target: '$0', value: {goods: [{}], due: 9}}]}",
      pioneer);
  CHECK_THAT(daemon->get(pioneer).relations(0).value(),
             Is("{goods: [{item: 1, count: 1}], due: '9'}"));
  while (stream.read().notifications().empty()) continue;
  CHECK_THAT(stream.latest().notifications(0).columns(1), Is("{field: 'Owes.due', values: ['9']}"));

  const auto giving = [&](const std::string& fields) {
    return daemon->failure_status<EmitRequest>("{inputs: [{type: 'Give', value: {to: '1', $0}}]}",
                                               fields);
  };
  CHECK_THAT(giving("note: null"), EndsWith("Give.stacks is missing; an input gives every field"));
  CHECK_THAT(giving("stacks: [{item: 0}]"),
             EndsWith("Give.stacks.0.count is missing; an input gives every field"));
  CHECK_THAT(giving("'stacks.0.count': 1"),
             EndsWith("Give.stacks.0.item is missing; an input gives every field"));
  CHECK_THAT(giving("'stacks.1': {item: 0, count: 1}"), EndsWith("so it has no element 1"));
}

TEST_CASE_METHOD(HomesteadFixture, "a resource with a 512 by 512 array is written and read") {
  daemon->call<UpdateRequest>("{resources: {Terrain: {tiles: $0}}}",
                              repeated_json(repeated_json("1", 512), 512));
  daemon->call<UpdateRequest>(
      "{resources: {Terrain: {tiles: [[0, 2]], 'tiles.511.510': 0, 'tiles.7': {'8': 'rock'}}}}");
  CHECK(verdict_on("{type: 'Dig', value: {x: 3, y: 4, ground: 'grass'}}").outcome() ==
        Verdict::OUTCOME_ACCEPTED);

  Lines not_water;
  const auto rows = daemon->resource("Terrain").fields().at("tiles").list_value();
  REQUIRE(rows.values_size() == 512);
  for (int y = 0; y < 512; ++y) {
    REQUIRE(rows.values(y).list_value().values_size() == 512);
    for (int x = 0; x < 512; ++x) {
      const double tile = rows.values(y).list_value().values(x).number_value();
      if (tile != 1) not_water.push_back(substitute("$0.$1=$2", y, x, tile));
    }
  }
  CHECK(not_water == Lines{"0.0=0", "0.1=2", "4.3=0", "7.8=2", "511.510=0"});
  CHECK_THAT(daemon->failure_status<UpdateRequest>("{resources: {Terrain: {tiles: [$0]}}}",
                                                   repeated_json("1", 513)),
             EndsWith("Terrain.tiles.0 has 512 elements, so it has no element 512"));
}

TEST_CASE("a client cannot pass the limits on a container, and game code can") {
  const HomesteadFixture game({"ORRERY_LIMITS_ELEMENTS=3", "ORRERY_LIMITS_VALUE_BYTES=100"});
  const std::string too_long =
      "RESOURCE_EXHAUSTED: the length of Bag.slots is 4, and the limit is 3 (limits.elements)";
  CHECK(game.refusal("{Bag: {slots: [{}, {}, {}, {}]}}") == too_long);
  game.set("{Bag: {'slots.2': {}}}");
  CHECK(game.refusal("{Bag: {'slots.3': {}}}") == too_long);
  game.set("{Bag: {'slots.3': {}, 'slots.0': null}}");
  CHECK_THAT(game.refusal("{Shop: {customers: {a: [], b: [], c: [], d: []}}}"),
             Contains("the length of Shop.customers is 4"));
  game.set(substitute("{Shop: {'customers.$0': []}}", std::string(50, 'a')));
  CHECK_THAT(game.refusal(substitute("{Shop: {'customers.$0': []}}", std::string(50, 'b'))),
             EndsWith("Shop.customers is 120, and the limit is 100 (limits.value_bytes)"));

  CHECK(game.verdict_on("{type: 'Wait', value: {days: 50}}").has_reply());
  game.daemon->call<UpdateRequest>("{resources: {Chronicle: {'days.0': null, 'days.1': 99}}}");
  const auto days = game.daemon->resource("Chronicle").fields().at("days").list_value();
  CHECK(days.values_size() == 49);
  CHECK(days.values(0).number_value() == 99);
}

TEST_CASE("a write is refused if its containers would take too much for all its entities") {
  const HomesteadFixture game({"ORRERY_LIMITS_WRITE_BYTES=1000000"});
  const std::string slots = repeated_json("{}", 1000);
  CHECK_THAT(game.daemon->failure_status<SpawnRequest>(
                 "{count: 600, components: {Bag: {slots: $0}}}", slots),
             EndsWith("(limits.write_bytes)"));
  auto update = parse<UpdateRequest>("{set: {Bag: {'slots.0.count': 2}}}");
  for (int batch = 0; batch < 2; ++batch) {
    update.mutable_entities()->MergeFrom(
        game.daemon->call<SpawnRequest>("{count: 300, components: {Bag: {slots: $0}}}", slots)
            .entities());
  }
  CHECK_THAT(game.daemon->failure_status(update), EndsWith("(limits.write_bytes)"));
}

TEST_CASE("paths that change nothing still count for each entity") {
  const HomesteadFixture game({"ORRERY_LIMITS_WRITE_BYTES=1000000"});
  UpdateRequest update;
  *update.mutable_entities() = game.daemon->call<SpawnRequest>("{count: 200}").entities();
  auto& paths = *(*update.mutable_set())["Shop"].mutable_fields();
  for (int i = 0; i < 200; ++i) {
    paths["customers.c" + std::to_string(i)].set_null_value(google::protobuf::NULL_VALUE);
  }
  CHECK_THAT(game.daemon->failure_status(update), EndsWith("(limits.write_bytes)"));
}

TEST_CASE_METHOD(HomesteadFixture, "one request can give thousands of paths into one map") {
  constexpr int count = 13'000;
  UpdateRequest update;
  auto& paths = *(*update.mutable_resources())["Chronicle"].mutable_fields();
  for (int i = 0; i < count; ++i) paths["scores.p" + std::to_string(i)].set_number_value(i);
  daemon->client.call(update);
  const auto scores = daemon->resource("Chronicle").fields().at("scores").struct_value();
  CHECK(scores.fields_size() == count);
  CHECK(scores.fields().at("p12345").number_value() == 12345);
}

TEST_CASE_METHOD(HomesteadFixture, "a container too large for a message costs only itself") {
  CHECK_THAT(verdict_on("{type: 'Wait', value: {days: 400000}}"),
             Is("{outcome: 'OUTCOME_ACCEPTED', omitted: true}"));
  CHECK_THAT(daemon->failure_status<GetRequest>("{resources: ['Chronicle']}"),
             StartsWith("RESOURCE_EXHAUSTED"));

  // Each stack takes 2 bytes in the world and 42 on the wire.
  Subscription stream(*daemon, "{onAdd: ['Bag'], includeValues: true}");
  daemon->spawn("{components: {Bag: {slots: $0}}}", repeated_json("{}", 110'000));
  while (stream.read().notifications().empty()) continue;
  CHECK(to_vector(stream.latest().notifications(0).omitted()) == Lines{"Bag.slots"});
  CHECK(stream.latest().notifications(0).columns_size() == 3);
}

TEST_CASE("writes by path, and replies with containers, replay after a crash") {
  HomesteadFixture game({}, true);
  game.set(
      "{Bag: {'slots.0': null, 'slots.2.count': 5, 'slots.3.item': 'shield', hand: {}},"
      " Shop: {'prices.potion': 2, 'customers.x.0': '7'}}");
  game.daemon->call<UpdateRequest>("{resources: {Terrain: {'tiles.300.200': 'rock'}}}");
  CHECK(game.verdict_on(substitute("{type: 'Give', value: {to: '$0', stacks: [], note: 'n'}}",
                                   game.pioneer))
            .has_reply());
  CHECK_THAT(game.refusal("{Bag: {'slots.9': {}}}"), StartsWith("INVALID_ARGUMENT"));
  game.set("{Bag: {'slots.3.count': 6}}");
  const std::uint64_t hash = game.daemon->hash();

  // A write passed the limits of its day, so lower ones do not stop its replay.
  game.daemon->kill();
  game.environment = {"ORRERY_LIMITS_ELEMENTS=1", "ORRERY_LIMITS_VALUE_BYTES=1"};
  game.start();
  CHECK(game.daemon->hash() == hash);
  CHECK(game.field("Bag", "slots").list_value().values_size() == 4);
}

TEST_CASE("the log of a crash spells the start of an input's containers") {
  const rlimit no_core_dumps{};
  setrlimit(RLIMIT_CORE, &no_core_dumps);
  const HomesteadFixture game;
  game.daemon->call<EmitRequest>(
      "{inputs: [{type: 'Give', value: {to: '1', stacks: $0, note: 'crash'}}], skipVerdicts: true}",
      repeated_json("{item: 2, count: 7}", 100));
  CHECK(status_of([&] { game.daemon->step(); }) != "OK");
  game.daemon->process().wait(test_timeout);
  const std::string log = game.daemon->log();
  game.daemon->kill();
  CHECK_THAT(log, Contains("Give{to: 1, stacks: [{item: 2, count: 7}, {item: 2, count: 7}, "));
  CHECK_THAT(log, Contains(R"( ... 100 in all], note: \"crash\"})"));
}

TEST_CASE_METHOD(HomesteadFixture, "containers that were read before a reload outlive its code") {
  const std::string filter = "onEvent: ['Received'], onAdd: ['Bag'], includeValues: true";
  const Stamp start = Subscription(*daemon, "{$0}", filter).latest().stamp();
  const std::string give = substitute(
      "{inputs: [{type: 'Give', value: {to: '$0', stacks: [{item: 2, count: 2}], note: '$1'}}],",
      pioneer, std::string(40, 'n'));
  const auto emit_once = [&] {
    return daemon->call<EmitRequest>(give + "options: {requestId: 'a'}}");
  };
  auto first = std::async(std::launch::async, emit_once);
  wait_until([&] { return daemon->metrics()["orrery_input_bytes"] > 0; }, test_timeout);
  daemon->step();
  const EmitResponse answered = first.get();
  daemon->call<EmitRequest>(give + "skipVerdicts: true}");

  for (int i = 0; i < 2; ++i) daemon->call<ReloadPluginRequest>("{name: 'homestead'}");
  daemon->step();
  CHECK_THAT(emit_once().verdicts(0), Is(json_of(answered.verdicts(0))));
  CHECK(field("Bag", "slots").list_value().values_size() == 4);
  Subscription resumed(*daemon, "{$0, after: $1}", filter, json_of(start));
  while (resumed.latest().notifications().empty()) resumed.read();
  CHECK_THAT(resumed.latest().notifications(0).columns(0),
             Is("{field: 'Received.stacks', values: [[{item: 2, count: 2}]]}"));
}

}  // namespace orrery::e2e
