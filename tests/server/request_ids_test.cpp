#include "state/request_ids.hpp"

#include "../catch.hpp"
#include "grpc/services.hpp"
#include "hive.hpp"
#include "simulated_disk.hpp"

namespace orrery::server {
namespace {

using namespace std::chrono_literals;

/// A table of request ids, on a clock that the test advances.
class IdTable {
 public:
  explicit IdTable(const Limits& limits = {}) : ids(limits, {.clock = [this] { return time; }}) {}

  void add(const std::string& id, std::size_t spawned = 0) {
    ids.make_room();
    ids.open(id, {}, 1);
    ids.complete(id, {.spawned = std::vector<Entity>(spawned, Entity(spawned))});
  }
  [[nodiscard]] bool knows(const std::string& id) const {
    return ids.find({.request_id = id}).has_value();
  }

  Time time;
  RequestIds ids;
};

TEST_CASE("a request id lasts five minutes however many follow it, and the latest last longer") {
  IdTable table;
  constexpr std::size_t later = RequestIds::spare_count + 500;
  table.add("first");
  table.time += 5min;
  for (std::size_t i = 0; i < later; ++i) table.add(std::to_string(i));
  CHECK(table.knows("first"));

  table.time += 24h;
  table.ids.expire(later);
  CHECK_FALSE(table.knows("first"));
  CHECK_FALSE(table.knows("499"));
  CHECK(table.knows("500"));
  CHECK(table.ids.size() == RequestIds::spare_count);
}

TEST_CASE("the default limit holds five minutes of 10,000 small writes a second") {
  const Limits limits;
  CHECK(limits.request_id_bytes / (RequestIds::bytes_per_id + 32) >
        10'000 * limits.request_id_seconds);
}

TEST_CASE("a full table of request ids refuses new ones, until the oldest has had its time") {
  IdTable table({.request_id_bytes = 10'000});
  table.add("large", 1200);
  table.time += 1min;
  table.add("a");
  table.add("b");
  CHECK_THROWS_WITH(table.add("c"), Contains("limits.request_id_bytes") && Contains("300 s"));
  table.time += 4min;
  CHECK_THROWS_AS(table.add("c"), StatusError);
  CHECK(table.knows("large"));

  table.time += 1ms;
  table.add("c");
  CHECK_FALSE(table.knows("large"));
  CHECK(table.knows("a"));
}

TEST_CASE("a request id that waits for a tick is never forgotten, and its time starts afterwards") {
  IdTable table({.request_id_bytes = 2 * RequestIds::bytes_per_id});
  table.ids.open("pending", {}, 1);
  for (const char* id : {"a", "b", "c"}) {
    table.time += 1h;
    table.add(id);
  }
  REQUIRE(table.knows("pending"));

  table.ids.complete("pending", {.despawned = 7});
  CHECK_THROWS_AS(table.add("d"), StatusError);
  CHECK(table.ids.find({.request_id = "pending"})->outcome->despawned == 7);
}

TEST_CASE("a restored request id has the time that it had left, whatever the new clock reads") {
  const Limits limits{.request_id_bytes = RequestIds::bytes_per_id};
  IdTable before(limits);
  before.time += 1h;
  before.add("old");
  before.time += 3min;

  IdTable after(limits);
  after.time += GENERATE(-1000h, 1000h);
  after.ids.restore(before.ids.save());
  after.time += 2min;
  CHECK_THROWS_AS(after.add("new"), StatusError);
  after.time += 1ms;
  CHECK_NOTHROW(after.add("new"));
}

TEST_CASE("saved request ids keep their outcomes, of any size, while the table goes on") {
  const auto spawned_by = [](std::size_t i) { return i % 100 == 99 ? 100 * i : i % 7; };
  IdTable table({.request_id_bytes = 2 * mebibyte});
  for (std::size_t i = 0; i < 1000; ++i) {
    table.time += 5min + 1s;
    table.add(std::to_string(i), spawned_by(i));
  }
  const std::size_t kept = table.ids.size();
  REQUIRE(kept > 100);
  REQUIRE(kept < 1000);
  const RequestIds::Saved saved = table.ids.save();
  table.time += 1h;
  table.add("later", 250'000);
  table.add("last");

  IdTable restored;
  restored.ids.restore(saved);
  REQUIRE(restored.ids.size() == kept);
  for (std::size_t i = 1000 - kept; i < 1000; ++i) {
    REQUIRE(restored.ids.find({.request_id = std::to_string(i)})->outcome->spawned ==
            std::vector<Entity>(spawned_by(i), Entity(spawned_by(i))));
  }
  const std::string whole(saved.blocks.back().bytes);
  CHECK(RequestLog::parse(whole));
  CHECK_FALSE(RequestLog::parse(whole.substr(0, whole.size() - 1)));
}

TEST_CASE("a replay takes every request id, although the table is full") {
  SimulatedFolder folder;
  TestNode writer({.workers = 1}, folder.open());
  writer.open();
  Random random(3);
  std::vector<std::shared_ptr<const Request>> applied;
  while (applied.size() < 20) {
    const auto request = random_hive_request(random, writer.state().world());
    if (request->method != Request::Method::spawn) continue;
    writer.submit(applied.emplace_back(request), [](const auto&...) {});
  }
  writer.run_all_tasks();

  TestNode node({.workers = 1, .limits = {.request_id_bytes = 1024}}, folder.open());
  node.open();
  CHECK(node.fingerprint() == writer.fingerprint());
  for (const auto& request : applied) node.submit(request, [](const auto&...) {});
  CHECK(node.metrics().write_retries == 20);
}

TEST_CASE("the journal records when a request id's time began, and a replay keeps to that") {
  SimulatedFolder folder;
  TestNode(Settings{.workers = 1}, folder.open()).open();
  TestHost host{.version_on_disk = 1, .settings = {.workers = 1}};
  Time time;
  StateMachine writer(host.new_game(), {}, {.clock = [&] { return time; }});
  writer.enable_checksums();
  std::ignore = writer.start();
  time += 1h;
  const auto request = std::make_shared<const Request>(Request{Request::Method::spawn, "", "id"});
  const Write write = wire_codec.decode_write(request, *writer.catalog(), host::Format::current);
  const Record record = writer.apply(WriteCommand{write}).record;
  const std::unique_ptr<Disk> disk = folder.open();
  Manifest(*disk).add(SegmentWriter(*disk, {&record, 1}).name());

  TestNode node({.workers = 1}, folder.open());
  node.open();
  CHECK(node.state().request_ids().find(write));
  CHECK(node.state().request_ids().now() >= 1h);
}

}  // namespace
}  // namespace orrery::server
