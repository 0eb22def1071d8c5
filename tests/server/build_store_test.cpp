#include "../catch.hpp"
#include "hive.hpp"
#include "simulated_disk.hpp"

namespace orrery::server {
namespace {

/// A world that version 1 of the hive game has run for one tick.
class HiveOnDisk {
 public:
  HiveOnDisk() {
    start(1);
    node->tick();
    node->persistence()->journal().flush();
  }

  void start(int version) {
    node = std::make_unique<TestNode>(Settings{.workers = 1}, folder.open(), version);
    node->open();
  }
  Status reload(int version) {
    Status status;
    node->version_on_disk = version;
    node->reload("hive", {}, [&](const Reloader::Result& result) { status = result.status; });
    node->run_all_tasks();
    return status;
  }
  [[nodiscard]] bool holds_build(const char* version) const {
    return folder.names.contains(build_name("hive", digest_of(version)));
  }

  SimulatedFolder folder;
  std::unique_ptr<TestNode> node;
};

}  // namespace

TEST_CASE_METHOD(HiveOnDisk, "a reload whose build cannot be stored leaves the world running") {
  folder.free_bytes = 0;
  const Status status = reload(2);
  CHECK(status.code == Code::unavailable);
  CHECK_THAT(status.message, Contains("cannot be stored"));
  CHECK(node->state().game().config.plugins.at(0).version == "1");
  CHECK_NOTHROW(node->tick());
}

TEST_CASE_METHOD(HiveOnDisk, "a build that a start could not store is stored by Resume") {
  folder.free_bytes = 0;
  start(2);
  node->run_all_tasks();
  REQUIRE_FALSE(holds_build("2"));
  folder.free_bytes = mebibyte;
  node->resume([](const Status& status, const Stamp&) { CHECK(status.ok()); });
  node->run_all_tasks();
  folder.lose_power();
  CHECK(holds_build("2"));
}

TEST_CASE_METHOD(HiveOnDisk, "a build that only a record of the journal names is not pruned") {
  REQUIRE(reload(2).ok());
  const std::string snapshot = node->persistence()->snapshotter().latest().name;
  REQUIRE(reload(1).ok());
  folder.names.erase(snapshot);
  node->tick();
  node->persistence()->snapshotter().take_now();
  CHECK(holds_build("2"));
}

TEST_CASE_METHOD(HiveOnDisk, "a snapshot replaces a running build's damaged copy") {
  const std::string name = build_name("hive", digest_of("1"));
  folder.put(name, "damaged");
  node->persistence()->snapshotter().take_now();
  CHECK(folder.contents().at(name) == "1");
}

}  // namespace orrery::server
