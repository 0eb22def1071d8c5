#include <fmt/core.h>

#include <cstring>
#include <orrery/orrery.hpp>

#include "../catch.hpp"
#include "running_daemon.hpp"
#include "views/capture_query.hpp"
#include "views/watchers.hpp"

namespace orrery::server {

struct Spot {
  float x = 0;
  double y = 0;
  std::uint16_t band = 0;
  bool lit = false;
};
ORRERY_COMPONENT(Spot, x, y, band, lit);

struct Plaque {
  std::string text;
  std::int32_t year = 0;
};
ORRERY_COMPONENT(Plaque, text, year);

struct Flagged {
  std::int32_t level = 0;
};
ORRERY_SPARSE_COMPONENT(Flagged, level);

struct Faces {
  std::int32_t angle = 0;
  std::string remark;
};
ORRERY_RELATION(Faces, angle, remark);

struct Banner {
  std::string text;
};
ORRERY_COMPONENT(Banner, text);

namespace {

constexpr std::int32_t plaza_spots = 200'000;

Entity plaza_entity(std::int32_t i) { return {static_cast<std::uint32_t>(i), 1}; }

/// Spot i is at (i % 500, i / 500), so many are equally far from a point. The spots' columns are
/// large enough for their memory to be prepared.
void build_plaza(App& app) {
  World& world = app.world();
  world.spawn_many(plaza_spots, [](std::size_t i) {
    const std::size_t row = i / 500;
    return Spot{static_cast<float>(i % 500), static_cast<double>(row),
                static_cast<std::uint16_t>(i * i % 97), i % 3 == 0};
  });
  for (std::int32_t i = 0; i < plaza_spots; i += 101) {
    const Entity entity = plaza_entity(i);
    if (i % 2 == 0) world.set(entity, Plaque{std::to_string(i), i});
    if (i % 3 != 0) world.set(entity, Flagged{i});
    if (i % 7 == 0) world.set(plaza_entity(i + 1), Flagged{-i});
    for (std::int32_t k = 0; k < i % 4; ++k) {
      world.relate(entity, plaza_entity(k), Faces{i + k, std::string(600, 'r')});
    }
  }
  for (std::int32_t i = 10; i < 50; ++i) {
    world.set(plaza_entity(i), Banner{std::string(200'000, 'b')});
  }
}

/// The plaza in a state machine, with one queue of tasks in place of the other threads.
struct Plaza {
  [[nodiscard]] ComponentFields all(const char* type) const {
    return all_fields_of(state.world().type(type));
  }
  [[nodiscard]] Comparison band_below(std::uint16_t band) const {
    return {state.world().field("Spot.band"), Comparison::Op::less, band};
  }

  /// Joins the pieces of each table. The tables of relations come last.
  std::vector<QueryCopy::Table> query(const QueryRead& read, std::uint64_t& matched) {
    std::optional<Deferred<QueryAnswer>> deferred;
    std::function<void()> attempt = [&] {
      deferred =
          capture_query({state, budget, buffers, attempt}, std::make_shared<QueryRead>(read));
    };
    for (attempt(); !tasks.empty(); tasks.pop_front()) tasks.front()();
    if (!deferred) throw std::logic_error("the query was not tried again");
    const QueryAnswer answer = deferred->make();
    matched = answer.matched;
    std::vector<QueryCopy::Table> tables;
    bool continued = false;
    for (const QueryAnswer::Piece& piece : answer.pieces) {
      QueryCopy::Table table = piece.make();
      largest_piece = std::max(largest_piece, table.rows.memory_bytes());
      if (std::exchange(continued, piece.continues)) {
        tables.back().rows.append(table.rows);
      } else if (table.rows.count != 0) {
        tables.push_back(std::move(table));
      }
    }
    return tables;
  }

  const Settings settings{.workers = 2, .limits = {.frame_bytes = 6 * mebibyte}};
  const LoadedPlugin plugin{.entry = {.name = "game", .build = build_plaza}};
  StateMachine state{std::make_unique<Game>(settings, std::span(&plugin, 1)), {}};
  Count gauge = 0;
  Budget budget{gauge, 64 * mebibyte, "responses", "limits.response_bytes"};
  std::deque<std::function<void()>> tasks;
  const Threads::Post post = [this](auto task) { tasks.push_back(std::move(task)); };
  CopyBuffers buffers{budget, post, post};
  std::size_t largest_piece = 0;
};

struct WatchedPlaza : Plaza {
  struct Stream {
    std::shared_ptr<FakeCall> call = std::make_shared<FakeCall>();
    std::shared_ptr<FrameQueue> frames;
  };

  /// Views with the same key count as having the same selector.
  Stream watch(const char* type, std::string key = "") {
    const auto view = std::make_shared<View>();
    view->read.projection = {all(type)};
    view->selector_key = std::move(key);
    Stream stream;
    stream.frames = watchers.apply(stream.call, {.set = {{0, view}}});
    return stream;
  }

  Metrics metrics;
  bool paused = false;
  Watchers watchers{settings, state,   budget,
                    buffers,  metrics, {post, [this] { return paused; }, [] {}}};
};

bool same_table(const QueryCopy::Table& a, const QueryCopy::Table& b) {
  const auto same_column = [](const Column& left, const Column& right) {
    if (left.type() == FieldType::string) {
      return std::ranges::equal(left.as<std::string>(), right.as<std::string>());
    }
    return std::memcmp(left.data(left.type()), right.data(left.type()),
                       left.size() * fixed_bytes(left.type())) == 0;
  };
  return a.components == b.components && a.rows.entities == b.rows.entities &&
         a.rows.targets == b.rows.targets && a.rows.fields == b.rows.fields &&
         std::ranges::equal(a.rows.columns, b.rows.columns, same_column);
}

TEST_CASE_METHOD(Plaza, "a query of a copy gives what reading each entity gives, in its order") {
  std::vector<Entity> named{Entity(7, 9), plaza_entity(5), plaza_entity(5)};
  for (std::int32_t i = plaza_spots - 1; i > 0; i -= 37) named.push_back(plaza_entity(i));
  const World& world = state.world();
  const std::vector<std::pair<Selector, std::uint64_t>> cases{
      {{}, 0},
      {{}, 30'001},
      {{.where = {band_below(50)}}, 0},
      {{.where = {band_below(50)}}, 20'003},
      {{.where = {band_below(1)}}, 0},
      {{.all_of = {{&world.type("Flagged")}}}, 0},
      {{.where = {band_below(90)}, .entities = named}, 0},
      {{.entities = named}, 1000}};
  for (const auto& [selector, limit] : cases) {
    const QueryRead read{
        selector, {all("Flagged"), all("Spot"), all("Plaque")}, limit, {all("Faces")}};
    QueryCopy expected = capture_entities({world, budget}, world.select(selector), read);
    capture_relations({world, budget}, read, expected);
    std::ranges::move(expected.relations, std::back_inserter(expected.tables));

    std::uint64_t matched = 0;
    CAPTURE(expected.matched, limit);
    CHECK(std::ranges::equal(query(read, matched), expected.tables, same_table));
    CHECK(matched == expected.matched);
  }
  CHECK(gauge == 0);
}

TEST_CASE_METHOD(Plaza, "a limit of 1 looks at one row, and still counts them all") {
  const Matches matches = find_matches(state, host::CompiledQuery(state.world(), {}), 1);
  CHECK(matches.total == plaza_spots);
  CHECK(TableCopy::buffer_bytes(matches, {}) == sizeof(Entity));
}

TEST_CASE_METHOD(Plaza, "a large buffer is prepared elsewhere, reused, and then given back") {
  int ready = 0;
  const auto take = [&] { return buffers.take(CopyBuffers::min_prepared_bytes, [&] { ++ready; }); };
  CHECK(take() == nullptr);
  for (; !tasks.empty(); tasks.pop_front()) tasks.front()();
  CHECK(ready == 1);
  CHECK(take() != nullptr);
  buffers.on_second();
  CHECK(take() != nullptr);
  buffers.on_second();
  buffers.on_second();
  CHECK(take() == nullptr);
  tasks.clear();
}

TEST_CASE_METHOD(Plaza, "a prepared buffer outlasts a tick of many seconds") {
  const auto take = [&] { return buffers.take(CopyBuffers::min_prepared_bytes, [] {}); };
  CHECK(take() == nullptr);
  for (; !tasks.empty(); tasks.pop_front()) tasks.front()();
  for (int second = 0; second < 5; ++second) buffers.on_second(1);
  CHECK(take() != nullptr);
  buffers.on_second(2);
  buffers.on_second(3);
  CHECK(take() == nullptr);
}

TEST_CASE_METHOD(Plaza, "spare buffers make way for a new one that the budget has no room for") {
  Budget small{gauge, 16 * mebibyte, "responses", "limits.response_bytes"};
  CopyBuffers few{small, post, post};
  for (const std::size_t size : {6, 12, 6}) {
    CHECK(few.take(size * mebibyte, [] {}) == nullptr);
    for (; !tasks.empty(); tasks.pop_front()) tasks.front()();
  }
}

TEST_CASE_METHOD(Plaza, "text and relations are made a message's worth at a time") {
  std::uint64_t matched = 0;
  query({{}, {all("Banner")}, 0, {all("Faces")}}, matched);
  CHECK(largest_piece <= mebibyte);
}

TEST_CASE_METHOD(WatchedPlaza, "a frame that waits for its memory asks for it once") {
  std::vector<Stream> streams;
  for (const char* key : {"a", "b", "c", "d"}) streams.push_back(watch("Spot", key));
  watchers.on_tick({});
  const std::uint64_t asked = budget.used();
  std::uint64_t most = 0;
  for (; !tasks.empty(); tasks.pop_front()) {
    tasks.front()();
    watchers.on_tick({});
    most = std::max(most, budget.used());
  }
  CHECK(most == asked);
  for (const Stream& stream : streams) CHECK(stream.frames->pop().has_value());
}

TEST_CASE_METHOD(WatchedPlaza, "a paused world postpones no frame, nor keeps one postponed") {
  const Stream postponed = watch("Spot");
  watchers.on_tick({});
  CHECK_FALSE(postponed.frames->pop().has_value());
  paused = true;
  const Stream fresh = watch("Spot", "other");
  watchers.on_tick({});
  CHECK(postponed.frames->pop().has_value());
  CHECK(fresh.frames->pop().has_value());
}

TEST_CASE_METHOD(WatchedPlaza, "a view of too much text ends no other stream of its selector") {
  const bool short_of_memory = GENERATE(false, true);
  const Lease others = budget.take(short_of_memory ? budget.limit() - 6 * mebibyte : 0);
  const Stream greedy = watch("Banner");
  const Stream modest = watch("Plaque");
  watchers.on_tick({});
  CHECK(modest.frames->pop().has_value());
  REQUIRE(greedy.call->ended());
  CHECK_THAT(greedy.call->status().message,
             Contains(short_of_memory ? "limits.response_bytes" : "limits.frame_bytes"));
}

/// The ids of the spots within a radius, or of the nearest of them, in order.
std::vector<std::uint64_t> spots_around(int x, int y, int radius, std::size_t nearest) {
  std::vector<std::pair<int, std::uint64_t>> ranks;
  const int reach = nearest == 0 ? radius : 20;
  for (int row = std::max(y - reach, 0); row <= y + reach && row < plaza_spots / 500; ++row) {
    for (int column = std::max(x - reach, 0); column <= x + reach && column < 500; ++column) {
      const int squared = (column - x) * (column - x) + (row - y) * (row - y);
      if (squared <= radius * radius)
        ranks.emplace_back(squared, plaza_entity(500 * row + column).id());
    }
  }
  if (nearest != 0) {
    std::ranges::sort(ranks);
    ranks.resize(nearest);
  }
  std::vector<std::uint64_t> ids(ranks.size());
  std::ranges::transform(ranks, ids.begin(), [](const auto& rank) { return rank.second; });
  std::ranges::sort(ids);
  return ids;
}

std::string view_around(int id, int x, int y, int radius, int nearest) {
  return fmt::format(
      "set {{id: {} fields: 'Spot' region {{axes: ['Spot.x', 'Spot.y'] center: [{}, {}] radius: {} "
      "nearest: {}}}}}",
      id, x, y, radius, nearest);
}

/// Reads a frame, and returns the ids that entered each view, in order.
std::map<std::uint32_t, std::vector<std::uint64_t>> entered_ids(FakeCall& stream) {
  std::map<std::uint32_t, std::vector<std::uint64_t>> ids;
  for (bool partial = true; partial;) {
    const auto response = next_from<v1::WatchResponse>(stream);
    partial = response.partial();
    for (const v1::ViewDelta& delta : response.deltas()) {
      std::vector<std::uint64_t>& held = ids[delta.view()];
      for (const v1::Table& table : delta.entered()) {
        held.insert(held.end(), table.entities().begin(), table.entities().end());
      }
    }
  }
  return ids;
}

TEST_CASE("broad regions hold the right entities, whether they scan a copy or share an index") {
  RunningDaemon daemon(build_plaza);
  for (const int views : {2, 20}) {
    std::string request = view_around(0, 250, 200, 80, 0);
    for (int i = 1; i < views; ++i) request += view_around(i, 25 * i, 7 * i, 1000, 10 * i);
    const auto stream = daemon.send("Watch", encoded<v1::WatchRequest>(request));
    auto ids = entered_ids(*stream);
    for (auto& [view, held] : ids) std::ranges::sort(held);
    CHECK((ids[0] == spots_around(250, 200, 80, 0)));
    for (int i = 1; i < views; ++i) {
      CHECK(ids[i] == spots_around(25 * i, 7 * i, 1000, std::size_t{10} * i));
    }
    // The next frames sweep the radii that the first has found, and must change nothing.
    for (int frame = 0; frame < 2; ++frame) {
      daemon.send("Step");
      CHECK(entered_ids(*stream).empty());
    }
    stream->finish({});
  }
}

TEST_CASE("a view of everything is held to the limit on frames") {
  const std::string everything = encoded<v1::WatchRequest>("set {fields: ['Spot', 'Plaque']}");
  RunningDaemon daemon(build_plaza, {.frame_bytes = 6 * mebibyte});
  const auto stream = daemon.send("Watch", everything);
  CHECK(entered_ids(*stream)[0].size() == plaza_spots);
  stream->finish({});

  const auto twice = daemon.send("Watch", encoded<v1::WatchRequest>(view_around(0, 0, 0, 1000, 0) +
                                                                    view_around(1, 0, 0, 1000, 0)));
  while (twice->read()) continue;
  CHECK_THAT(twice->status().message, Contains("limits.frame_bytes"));
}

TEST_CASE_METHOD(Plaza, "Hash, Get and Observe answer from a copy as they would from the world") {
  RunningDaemon daemon(build_plaza);
  const auto first = daemon.send("Hash");
  CHECK(daemon.hash() == state.world().hash());
  CHECK(next_from<v1::HashResponse>(*first).hash() == state.world().hash());

  v1::GetRequest many;
  for (std::int32_t i = 400; i > 0; --i) many.add_entities(plaza_entity(101 * i).id());
  const auto got = next_from<v1::GetResponse>(*daemon.send("Get", many.SerializeAsString()));
  for (int i = 0; i < 12; ++i) {
    const auto one =
        daemon.send("Get", encoded<v1::GetRequest>(fmt::format("entities: {}", many.entities(i))));
    CHECK(got.entities(i).DebugString() ==
          next_from<v1::GetResponse>(*one).entities(0).DebugString());
  }
  many.add_entities(Entity(101, 2).id());
  CHECK(daemon.send("Get", many.SerializeAsString())->status().code == Code::not_found);

  const auto stream = daemon.send(
      "Observe", encoded<v1::ObserveRequest>("on_add: ['Spot', 'Plaque', 'Flagged'] "
                                             "include_existing: true include_values: true"));
  std::map<std::string, std::size_t> rows;
  for (bool partial = true; partial;) {
    const auto response = next_from<v1::ObserveResponse>(*stream);
    partial = response.partial();
    for (const auto& added : response.notifications()) rows[added.type()] += added.rows();
  }
  stream->finish({});
  for (const char* type : {"Spot", "Plaque", "Flagged"}) {
    CHECK(rows[type] == state.world().select({{{&state.world().type(type)}}}).size());
  }
}

}  // namespace
}  // namespace orrery::server
