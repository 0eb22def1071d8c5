#include "watcher.hpp"

namespace orrery::e2e {
namespace {

constexpr const char* plane = "axes: ['Position.x', 'Position.y']";

std::uint64_t spawn_at(const Daemon& world, double x, double y) {
  return world.spawn("{components: {Position: {x: $0, y: $1}}}", x, y);
}

void move_to(const Daemon& world, std::uint64_t entity, double x) {
  world.call<UpdateRequest>("{entities: [$0], set: {Position: {x: $1}}}", entity, x);
}

}  // namespace

TEST_CASE("a view reports entities that enter, change and leave, and omits unchanged ones") {
  const Sandbox world;
  const std::uint64_t edge = spawn_at(world, 3, 4);
  const std::uint64_t far = spawn_at(world, 6, 0);
  Watcher watcher(world,
                  "{set: [{id: 7, fields: ['Position'], region: {$0, center: [0, 0], radius: 5}}]}",
                  plane);
  CHECK(watcher.delta_lines() == Lines{substitute("7 entered $0 Position.x=3 Position.y=4", edge)});
  world.step();
  CHECK_THAT(watcher.frame(),
             Is("{stamp: $0, requestsApplied: 1}", json_of(world.status().stamp())));

  move_to(world, far, 1);
  CHECK(watcher.delta_lines() == Lines{substitute("7 entered $0 Position.x=1 Position.y=0", far)});
  move_to(world, far, 2);
  CHECK(watcher.delta_lines() == Lines{substitute("7 updated $0 Position.x=2", far)});
  move_to(world, edge, 3.001);
  CHECK(watcher.delta_lines() == Lines{substitute("7 left $0", edge)});
}

TEST_CASE("an entity that gains a none_of component leaves, and returns with all its values") {
  const Sandbox world;
  const std::uint64_t entity = spawn_at(world, 1, 2);
  Watcher watcher(world,
                  "{set: [{selector: {noneOf: ['Name']}, fields: ['Position', 'Health.max']}]}");
  const Lines entering{substitute("0 entered $0 Position.x=1 Position.y=2", entity)};
  CHECK(watcher.delta_lines() == entering);
  world.call<UpdateRequest>("{entities: [$0], set: {Name: {}}}", entity);
  CHECK(watcher.delta_lines() == Lines{substitute("0 left $0", entity)});
  world.call<UpdateRequest>("{entities: [$0], remove: ['Name']}", entity);
  CHECK(watcher.delta_lines() == entering);

  world.call<UpdateRequest>("{entities: [$0], set: {Health: {}}}", entity);
  CHECK(watcher.delta_lines() == Lines{entering[0] + " Health.max=100"});
  world.call<UpdateRequest>("{entities: [$0], remove: ['Health']}", entity);
  CHECK(watcher.delta_lines() == entering);
}

TEST_CASE("when a slot is reused between two frames, one entity leaves and another enters") {
  const Daemon daemon({"--paused", "--plugin", test_plugin("fountain")});
  const std::uint64_t doomed = daemon.spawn("{components: {Drop: {ticks_left: 1}}}");
  Watcher watcher(daemon, "{set: [{}], everyTicks: 2}");
  watcher.catch_up();
  daemon.step(2);
  CHECK_THAT(
      watcher.delta_lines(),
      Catch::Matchers::VectorContains(substitute("0 left $0", doomed)) &&
          Catch::Matchers::VectorContains(substitute("0 entered $0", doomed + (1ULL << 32))));
}

TEST_CASE("a region follows its entity, keeps the nearest, and is empty once its entity is gone") {
  const Sandbox world;
  const Ids row{spawn_at(world, 0, 0), spawn_at(world, 1, 0), spawn_at(world, -1, 0),
                spawn_at(world, 9, 0)};
  Watcher watcher(world, "{set: [{region: {$0, follow: $1, radius: 5, nearest: 2}}]}", plane,
                  row[0]);
  CHECK(watcher.ids(0) == Ids{row[0], row[1]});
  move_to(world, row[0], 20);
  CHECK(watcher.ids(0) == Ids{row[0]});
  move_to(world, row[0], 6);
  CHECK(watcher.ids(0) == Ids{row[0], row[3]});
  world.call<UpdateRequest>("{entities: [$0], remove: ['Position']}", row[0]);
  CHECK(watcher.ids(0).empty());
  move_to(world, row[0], 0);
  CHECK(watcher.ids(0).size() == 2);
  world.call<DespawnRequest>("{entities: [$0]}", row[0]);
  CHECK(watcher.ids(0).empty());
}

TEST_CASE("a replaced view starts from what the client holds, and a removed view gets no deltas") {
  const Sandbox world;
  const std::uint64_t west = spawn_at(world, -2, 0);
  const std::uint64_t middle = spawn_at(world, 0, 0);
  const std::uint64_t east = spawn_at(world, 2, 0);
  const std::string view = substitute("{id: 1, region: {$0, radius: 1, center:", plane);
  Watcher watcher(world, "{set: [$0 [-1, 0]}}]}", view);
  watcher.catch_up();
  watcher.send("{set: [$0 [1, 0]}}]}", view);
  CHECK(watcher.delta_lines() ==
        Lines{substitute("1 left $0", west), substitute("1 entered $0", east)});
  watcher.send("{set: [$0 [-0.5, 0]}, fields: ['Position.y']}]}", view);
  CHECK(watcher.delta_lines() ==
        Lines{substitute("1 left $0", east), substitute("1 entered $0 Position.y=0", middle)});
  watcher.send("{remove: [1], set: [$0 [0, 0]}, fields: ['Position.y']}]}", view);
  CHECK(watcher.delta_lines() == Lines{substitute("1 entered $0 Position.y=0", middle)});
  watcher.send("{remove: [1, 99]}");
  CHECK(watcher.delta_lines().empty());
  CHECK(watcher.catch_up().requests_applied() == 5);
}

TEST_CASE("frames come at multiples of every_ticks, also after the client closes its side") {
  const Sandbox world;
  world.step();
  Watcher watcher(world, "{everyTicks: 3}");
  CHECK(watcher.frame().stamp().tick() == 1);
  watcher.send("{}");
  CHECK(watcher.frame().requests_applied() == 2);
  watcher.stream().close();
  world.step(10);
  for (const std::uint64_t tick : {3, 6, 9}) CHECK(watcher.frame().stamp().tick() == tick);
  world.spawn();
  CHECK(watcher.frame().stamp().tick() == 11);
}

TEST_CASE("a running world answers a request, and a pause brings every stream up to date") {
  const Daemon daemon(
      {"--plugin", test_plugin("fountain"), "--tick-rate", GENERATE("0.001", "200")});
  Watcher watcher(daemon, "{set: [{}], everyTicks: 1000000}");
  CHECK(watcher.frame().requests_applied() == 1);
  daemon.spawn();
  daemon.call<PauseRequest>();
  CHECK(watcher.ids(0) == daemon.select("{}"));
}

TEST_CASE("a bad view gets an error that names the cause, and the stream's other views go on") {
  const Sandbox world;
  const std::uint64_t entity = spawn_at(world, 0, 0);
  Watcher watcher(world, "{set: [{id: 1, fields: ['Position.x']}]}");
  const auto refused = [&](const std::string& terms, const std::string& cause) {
    CAPTURE(terms);
    watcher.send("{set: [{id: 2}]}");
    REQUIRE(watcher.ids(2) == Ids{entity});
    watcher.send("{set: [{id: 2, $0}]}", substitute(terms, plane));
    const Lines delta_lines = watcher.delta_lines();
    REQUIRE(delta_lines.size() == 1);
    CHECK_THAT(delta_lines[0], StartsWith("2 error") && Contains(cause));
  };
  refused("fields: ['Position.w']", "\"w\"");
  refused("fields: ['Positon']", "Position");
  refused("fields: ['Weather']", "not a component");
  refused("selector: {related: [{type: 'Likes'}]}", "any_target");
  refused("region: {axes: ['Position.x', 'Position.x'], center: [0, 0]}", "twice");
  refused("region: {}", "2 or 3 axes");
  refused("region: {axes: ['Position.x', 'Health.max'], center: [0, 0]}",
          "Health.max is of type u8");
  refused("region: {axes: ['Position.x', 'Position'], center: [0, 0]}", "name one of its fields");
  for (const char* radius : {"-1", "'NaN'", "'Infinity'"}) {
    refused("region: {$0, center: [0, 0], radius: " + std::string(radius) + "}", "radius");
  }
  refused("region: {$0}", "`center` and `follow`");
  refused("region: {$0, center: [0, 0], follow: 1}", "`center` and `follow`");
  refused("region: {$0, center: [0, 0, 0]}", "3 numbers for 2 axes");
  refused("region: {$0, center: [0, 'NaN']}", "not finite on Position.y");

  move_to(world, entity, 1);
  CHECK(watcher.delta_lines() == Lines{substitute("1 updated $0 Position.x=1", entity)});
}

TEST_CASE("a view that is corrected before its error is sent continues from the client's copy") {
  const Sandbox world;
  const std::uint64_t entity = spawn_at(world, 0, 0);
  Watcher watcher(world, "{set: [{}]}");
  watcher.catch_up();
  watcher.send("{set: [{fields: ['Nothing']}, {selector: {allOf: ['Frozen']}}]}");
  CHECK(watcher.delta_lines() == Lines{substitute("0 left $0", entity)});
}

TEST_CASE("a view past the limit gets an error, and fits once another is removed") {
  const Sandbox world({"ORRERY_LIMITS_VIEWS=2"});
  Watcher watcher(world, "{set: [{id: 1}, {id: 2}, {id: 3}, {id: 2}]}");
  CHECK(watcher.delta_lines() ==
        Lines{"3 error the stream has 2 views, which is the limit (limits.views)"});
  watcher.send("{remove: [1], set: [{id: 3}]}");
  CHECK(watcher.delta_lines().empty());
  const std::uint64_t entity = world.spawn();
  CHECK(watcher.delta_lines() ==
        Lines{substitute("2 entered $0", entity), substitute("3 entered $0", entity)});
}

TEST_CASE("a stream that asks for too much is ended, and its views and memory are released") {
  const Sandbox world({"ORRERY_LIMITS_FRAME_BYTES=100000"});
  world.spawn("{count: 10000}");
  Watcher within_limit(world, "{set: [{id: 1}]}");
  CHECK(within_limit.ids(1).size() == 10'000);
  Watcher over_limit(world, "{set: [{id: 1}, {id: 2}]}");
  CHECK_THAT(status_of([&] { over_limit.frame(); }),
             StartsWith("RESOURCE_EXHAUSTED") && Contains("limits.frame_bytes"));

  WatchRequest oversized;
  oversized.mutable_remove()->Resize(65'537, 1);
  CHECK_THAT(world.failure_status(oversized),
             StartsWith("RESOURCE_EXHAUSTED") && Contains("65536"));
  world.spawn();
  CHECK(within_limit.delta_lines().size() == 1);
  within_limit.stream().cancel();
  const auto all_released = [&] {
    const auto metrics = world.metrics();
    return metrics.at("orrery_watch_views") == 0 && metrics.at("orrery_response_bytes") == 0;
  };
  CHECK(wait_until(all_released, test_timeout));
}

TEST_CASE("a frame of 500,000 entities comes in parts that a default client accepts") {
  const Sandbox world;
  const auto stream = world.call<WatchRequest>("{set: [{fields: ['Position']}]}");
  stream->next();
  const auto count = [&](const Stamp& stamp) {
    std::pair<int, int> entered_and_left;
    for (bool partial = true; partial;) {
      const WatchResponse part = stream->next().value();
      REQUIRE(part.stamp().revision() == stamp.revision());
      for (const Table& table : part.deltas().at(0).entered())
        entered_and_left.first += table.entities_size();
      entered_and_left.second += part.deltas(0).left_size();
      partial = part.partial();
    }
    return entered_and_left;
  };
  CHECK(count(world.call<SpawnRequest>("{count: 500000, components: {Position: {}}}").stamp()) ==
        std::pair(500'000, 0));
  CHECK(count(world.call<DespawnRequest>("{all: true}").stamp()) == std::pair(0, 500'000));
}

TEST_CASE("views that cost the tick too much get fewer frames, each of them right") {
  const Daemon daemon({"--paused", "--tick-rate", "1000", "--plugin", "million", "--set",
                       "million.entities=20000"});
  // Each of these selectors takes a pass of its own over the world.
  WatchRequest request;
  for (int view = 0; view < 300; ++view) {
    *request.add_set() = parse<View>(
        "{id: $0, fields: ['Transform.position.x'], selector: {where: [{field: 'Mass.value',"
        " op: 'OP_LT', value: $1}]}}",
        view, view == 0 ? 1.001 : view / 1000.0);
  }
  Watcher costly(daemon, request);
  costly.catch_up();
  daemon.call<ResumeRequest>();
  const auto throttled = [&] {
    return daemon.metrics().at("orrery_watch_frames_throttled_total") > 0;
  };
  CHECK(client::wait_until(throttled, test_timeout));

  daemon.call<PauseRequest>();
  Watcher fresh(daemon, request);
  CHECK_FALSE(fresh.lines(0).empty());
  CHECK(costly.lines(0) == fresh.lines(0));
}

TEST_CASE("a stalled watcher delays no other, holds little memory, and gets the latest state") {
  const Sandbox world;
  const std::uint64_t entity = world.spawn("{components: {Name: {}}}");
  const std::string names = "{set: [{fields: ['Name']}]}";
  Watcher stalled(world, names);
  Watcher reading(world, names);
  stalled.catch_up();

  // These writes far exceed what the connection's buffers can hold.
  constexpr int writes = 80;
  constexpr std::size_t text_bytes = 500'000;
  auto update = parse<UpdateRequest>("{entities: [$0], set: {Name: {text: ''}}}", entity);
  auto& text = (*update.mutable_set())["Name"].mutable_fields()->at("text");
  for (int i = 0; i < writes; ++i) {
    text.set_string_value(std::to_string(i) + std::string(text_bytes, '.'));
    world.client.call(update);
    reading.catch_up();
  }
  world.step(3);
  const auto metrics = world.metrics();
  CHECK(metrics.at("orrery_response_bytes") < 7 * text_bytes);
  CHECK(metrics.at("orrery_watch_frames_coalesced_total") >= 3);

  int frames = 1;
  for (; stalled.frame().stamp().tick() < 3; ++frames) continue;
  CHECK(frames < writes);
  CHECK((stalled.copies[0][entity]["Name.text"] == text.string_value()));
}

}  // namespace orrery::e2e
