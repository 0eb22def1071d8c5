// Reads of arrays, lists and maps: by path, as edits, and in pieces. Every client here has gRPC's
// default limit of 4 MiB on a message.

#include <list>

#include "smallholding_fixture.hpp"

namespace orrery::e2e {
namespace {

constexpr std::uint32_t last_tile = 512 * 512 - 1;

const Json& element(const Json& list, int index) { return list.list_value().values().at(index); }

/// Catches up with a change, and returns the size of the one response that carried it.
std::size_t bytes_of_change(Watcher& watcher) {
  const WatchResponse& frame = watcher.catch_up();
  REQUIRE(frame.deltas_size() == 1);
  return frame.ByteSizeLong();
}

}  // namespace

TEST_CASE_METHOD(Smallholding, "one tile of 512 by 512 costs a watcher under 100 bytes") {
  const std::uint64_t plot = daemon.spawn("{components: {Plot: {}}}");
  Watcher of_resource(daemon, "{set: [{id: 4000000000, resources: ['Terrain']}]}");
  Watcher of_component(daemon, "{set: [{id: 4000000000, fields: ['Plot']}]}");
  of_resource.catch_up();
  of_component.catch_up();
  for (const std::uint32_t tile : {0U, 100'000U, last_tile, last_tile}) {
    chore("dig", tile);
    CHECK(bytes_of_change(of_resource) < 100);
    CHECK(bytes_of_change(of_component) < 100);
  }
  const Json& rows = of_resource.replicas[4'000'000'000].at(0, "Terrain.tiles");
  CHECK(element(element(rows, 511), 511).number_value() == 2);
  CHECK(element(element(rows, 511), 510).number_value() == 0);
  const Json& tiles = of_component.replicas[4'000'000'000].at(plot, "Plot.tiles");
  CHECK(element(tiles, 100'000).number_value() == 1);

  daemon.step();
  CHECK(of_resource.catch_up().deltas().empty());
  CHECK(of_component.catch_up().deltas().empty());
}

TEST_CASE_METHOD(Smallholding,
                 "one key of a large map, or an end of a long list, costs as little") {
  chore("years", 20'000);
  chore("gold", 5000);
  Watcher watcher(daemon, "{set: [{resources: ['Annals']}]}");
  watcher.catch_up();
  for (const char* what : {"push", "pop_front", "push_front", "turn", "pay", "forget", "pay"}) {
    CAPTURE(what);
    chore(what, 2500);
    CHECK(bytes_of_change(watcher) < 100);
  }
  for (const std::string field : {"years", "gold"}) {
    CHECK((text_of(watcher.replicas[0].at(0, "Annals." + field)) ==
           text_of(resource_field("Annals", field))));
  }
}

TEST_CASE_METHOD(Smallholding, "keys that a client cannot tell apart leave its copy equal to Get") {
  chore("gold", 100);
  Watcher watcher(daemon, "{set: [{resources: ['Annals.gold']}]}");
  for (const std::uint32_t byte : {0xFF, 0xFE, 0xFE}) {
    watcher.catch_up();
    chore("garble", byte);
  }
  watcher.catch_up();
  CHECK(text_of(watcher.replicas[0].at(0, "Annals.gold")) ==
        text_of(resource_field("Annals", "gold")));
}

TEST_CASE_METHOD(Smallholding, "a view of large values and relations goes on through a reload") {
  const std::uint64_t lender = daemon.spawn();
  daemon.spawn("{relations: [{type: 'Lends', target: $0}]}", lender);
  chore("years", 1000);
  Watcher watcher(daemon, "{set: [{relations: ['Lends'], resources: ['Annals.years']}]}");
  const Lines before = watcher.lines(0);
  daemon.call<ReloadPluginRequest>("{name: 'smallholding'}");
  CHECK((watcher.lines(0) == before));
  chore("pop_front");
  CHECK(bytes_of_change(watcher) < 100);
  CHECK(element(watcher.replicas[0].at(0, "Annals.years"), 0).number_value() == 1);
}

TEST_CASE_METHOD(Smallholding, "views of one large value share one copy of it") {
  const std::uint64_t plot = daemon.spawn("{components: {Plot: {}, Shed: {}}}");
  std::list<client::Client> clients;
  std::vector<std::unique_ptr<client::WatchStream>> streams;
  for (int i = 0; i < 4; ++i) {
    // No two of the views are alike.
    const auto request = parse<WatchRequest>(
        "{set: [{selector: {entities: {ids: [$0, $1]}}, fields: ['Plot'], resources: "
        "['Terrain', 'Market.stalls.$1']}]}",
        plot, i);
    auto& stream = streams.emplace_back(clients.emplace_back(daemon.connect()).call(request));
    while (stream->next().value().partial()) continue;
  }
  constexpr double one_of_each = 3 * 512 * 512;
  const auto holds_one_of_each = [&] {
    const double bytes = daemon.metrics().at("orrery_response_bytes");
    return bytes > one_of_each && bytes < 1.1 * one_of_each;
  };
  CHECK(wait_until(holds_one_of_each, test_timeout));
  for (const auto& stream : streams) stream->cancel();
  CHECK(
      wait_until([&] { return daemon.metrics().at("orrery_response_bytes") == 0; }, test_timeout));
}

TEST_CASE_METHOD(Smallholding, "a value that is larger than a response arrives in pieces") {
  chore("years", 400'000);
  chore("write", 4'400'000);
  Watcher watcher(daemon, "{set: [{resources: ['Annals']}]}");
  watcher.catch_up();
  const Json& years = watcher.replicas[0].at(0, "Annals.years");
  CHECK(years.list_value().values_size() == 400'000);
  CHECK(element(years, 399'999).number_value() == 399'999);

  const auto saga_bytes = [&] {
    watcher.catch_up();
    const auto& books = watcher.replicas[0].at(0, "Annals.books").struct_value().fields();
    CHECK(text_of(books.at("tale")) == "['end']");
    CHECK(text_of(element(books.at("saga"), 2)) == "index");
    return element(books.at("saga"), 1).string_value().size();
  };
  CHECK(saga_bytes() == 4'400'000);
  chore("write", 4'500'000);
  CHECK(saga_bytes() == 4'500'000);
}

TEST_CASE_METHOD(Smallholding, "Query sends a list that is larger than a response in pieces") {
  const std::uint64_t shed = daemon.spawn("{components: {Shed: {x: 1}}}");
  for (int i = 0; i < 5; ++i) {
    daemon.call<UpdateRequest>("{entities: [$0], set: {Shed: {'tools.$1.name': '$2'}}}", shed, i,
                               std::string(900'000, static_cast<char>('a' + i)));
  }
  const std::uint64_t small = daemon.spawn("{components: {Shed: {x: 2}}}");
  const Replica result(daemon, parse<QueryRequest>("{fields: ['Shed']}"));
  const Json& last = element(result.at(shed, "Shed.tools"), 4);
  CHECK((last.struct_value().fields().at("name").string_value() == std::string(900'000, 'e')));
  CHECK(text_of(result.at(small, "Shed.x")) == "2");
}

TEST_CASE_METHOD(Smallholding, "a key that no response can hold costs a watcher only its map") {
  Watcher watcher(daemon, "{set: [{resources: ['Annals']}]}");
  watcher.catch_up();
  chore("title", 5'000'000);
  CHECK(watcher.lines(0) == Lines{"Annals Annals.gold={} Annals.years=[]"});
  chore("write", 4);
  chore("push", 7);
  CHECK(watcher.lines(0) == Lines{"Annals Annals.gold={} Annals.years=[7]"});
}

TEST_CASE_METHOD(Smallholding, "Query, Watch and Get read paths, with null for what is missing") {
  const std::uint64_t bare = daemon.spawn("{components: {Shed: {}}}");
  const std::uint64_t full = daemon.spawn(
      R"({components: {Shed: {x: 1, tools: [{}, {wear: 3}], beds: {'a.b': [{height: 9}]}}},
          relations: [{type: 'Lends', target: $0, value: {tools: [{name: 'hoe'}]}}]})",
      bare);
  chore("dig", 7 * 512 + 2);
  const std::string fields = R"('Shed.tools.1.wear', 'Shed.beds.a\\.b.0')";
  const std::string terms = "fields: [" + fields + "], relations: ['Lends.tools.0.name']";
  Lines expected{substitute(R"($0 Shed.beds.a\.b.0=null Shed.tools.1.wear=null)", bare),
                 substitute(R"($0 Shed.beds.a\.b.0={height:9,kind:0} Shed.tools.1.wear=3)", full),
                 substitute("Lends $0 -> $1 Lends.tools.0.name=hoe", full, bare)};
  CHECK(Replica(daemon, parse<QueryRequest>("{$0}", terms)).lines() == expected);

  Watcher watcher(daemon, R"({set: [{$0, resources: ['Terrain.tiles.7.2'],
      region: {axes: ['Shed.x', 'Shed.y'], center: [0, 0], radius: 1}}]})",
                  terms);
  expected.emplace_back("Terrain Terrain.tiles.7.2=1");
  CHECK(watcher.lines(0) == expected);
  daemon.call<UpdateRequest>("{entities: [$0], set: {Shed: {tools: []}}}", full);
  watcher.catch_up();
  CHECK(text_of(watcher.replicas[0].at(full, "Shed.tools.1.wear")) == "null");

  GetResponse got = daemon.call<GetRequest>(
      R"({entities: [$0], fields: [$1, 'Shed.beds.a\\.b.0.kind', 'Lends.days', 'Plot'],
          resources: ['Terrain.tiles.7.2', 'Annals.gold.ann', 'Annals.years.0', 'Annals.years']})",
      full, fields);
  got.clear_stamp();
  CHECK_THAT(got, Is(R"({entities: [{id: $0,
      components: {Shed: {tools: {'1': {wear: null}}, beds: {'a.b': {'0': {kind: 0, height: 9}}}}},
      relations: [{type: 'Lends', target: $1, value: {days: 0}}]}],
      resources: {Terrain: {tiles: {'7': {'2': 1}}}, Annals: {gold: {ann: null}, years: []}}})",
                     full, bare));
}

TEST_CASE_METHOD(Smallholding, "a path that fits no value is refused by name") {
  const auto refusal = [&](const std::string& field) {
    return daemon.failure_status<QueryRequest>("{fields: ['$0']}", field);
  };
  CHECK_THAT(refusal("Shed.tools.0.waer"), StartsWith("INVALID_ARGUMENT") && Contains("wear"));
  CHECK_THAT(refusal("Plot.tiles.262144"), Contains("Plot.tiles has 262144 elements"));
  CHECK_THAT(refusal("Shed.beds." + std::string(300'000, 'k')), StartsWith("RESOURCE_EXHAUSTED"));
  QueryRequest many;
  for (int i = 0; i <= 1024; ++i) many.add_fields(substitute("Plot.tiles.$0", i));
  CHECK_THAT(daemon.failure_status(many), StartsWith("RESOURCE_EXHAUSTED") && Contains("1024"));
}

}  // namespace orrery::e2e
