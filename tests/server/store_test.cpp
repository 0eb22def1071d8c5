#include "../catch.hpp"
#include "hive.hpp"
#include "simulated_disk.hpp"
#include "store/framing.hpp"

namespace orrery::server {
namespace {

/// A folder with one snapshot, and a segment in which each write was synced by itself.
class StoredHive {
 public:
  StoredHive() {
    Node node({.workers = 1}, folder.open());
    node.steward.open();
    fingerprints.push_back(node.fingerprint());
    play(node, 6);
  }

  void play(Node& node, int rounds) {
    for (int round = 0; round < rounds; ++round) {
      node.steward.tick();
      fingerprints.push_back(node.fingerprint());
      try {
        node.commit(random_hive_request(random_, node.simulation.world()), [](const auto&...) {});
        fingerprints.push_back(node.fingerprint());
      } catch (const Refusal&) {
        node.steward.when_synced([](const Status&) {});
      }
      node.run_all_tasks();
    }
  }

  /// A daemon on a copy of the folder, in which one file is replaced.
  std::unique_ptr<Node> open_with(const std::string& name, const std::string& bytes) {
    copy = std::make_unique<SimulatedFolder>();
    for (const auto& [file, content] : folder.contents()) copy->put(file, content);
    copy->put(name, bytes);
    auto node = std::make_unique<Node>(Settings{.workers = 1}, copy->open());
    node->steward.open();
    return node;
  }

  SimulatedFolder folder;
  std::unique_ptr<SimulatedFolder> copy;
  /// By revision, from 1.
  std::vector<std::uint64_t> fingerprints;
  const std::string segment = segment_name(2);

 private:
  Random random_{5};
};

}  // namespace

TEST_CASE_METHOD(StoredHive,
                 "a segment that is cut at any byte is trimmed, and goes on from there") {
  const std::string whole = folder.contents().at(segment);
  std::uint64_t reached = 1;
  for (std::size_t size = 0; size <= whole.size(); ++size) {
    CAPTURE(size);
    const auto node = open_with(segment, whole.substr(0, size));
    const std::uint64_t revision = node->simulation.stamp().revision;
    REQUIRE(revision - reached <= 1);
    reached = revision;
    REQUIRE(node->fingerprint() == fingerprints.at(revision - 1));

    node->steward.tick();
    node->steward.keeper()->journal().flush();
    Node again({.workers = 1}, copy->open());
    again.steward.open();
    REQUIRE(again.fingerprint() == node->fingerprint());
  }
  CHECK(reached == fingerprints.size());
}

TEST_CASE_METHOD(StoredHive,
                 "damage to any synced byte of a segment stops the start, and says where") {
  const std::string whole = folder.contents().at(segment);
  constexpr std::size_t last_seal_bytes = 12;
  for (std::size_t at = 0; at < whole.size() - last_seal_bytes; ++at) {
    CAPTURE(at);
    std::string damaged = whole;
    damaged[at] ^= 0x10;
    REQUIRE_THROWS_WITH(open_with(segment, damaged), Contains(segment + " is damaged at offset"));
    REQUIRE(copy->contents().size() == 2);
    REQUIRE(copy->contents().at(segment) == damaged);
  }
}

TEST_CASE_METHOD(StoredHive, "the snapshot before a damaged one is used, with the journal since") {
  Node node({.workers = 1}, folder.open());
  node.steward.open();
  node.steward.keeper()->snapshotter().take_now();
  const std::string name = node.steward.keeper()->snapshotter().latest().name;
  play(node, 2);
  const std::string whole = folder.contents().at(name);
  for (std::size_t at = 0; at < whole.size(); at += 23) {
    std::string damaged = whole;
    damaged[at] ^= 1;
    REQUIRE(open_with(name, damaged)->fingerprint() == node.fingerprint());
    REQUIRE(open_with(name, whole.substr(0, at))->fingerprint() == node.fingerprint());
  }

  SECTION("unless that journal has a gap") {
    folder.names.erase(segment);
    CHECK_THROWS_WITH(open_with(name, ""), Contains(segment + " is gone"));
  }
  SECTION("or does not get as far") {
    std::erase_if(folder.names, [](const auto& file) { return file.first.ends_with(".journal"); });
    CHECK_THROWS_WITH(open_with(name, ""), Contains("shows that there was more"));
  }
}

TEST_CASE_METHOD(StoredHive,
                 "a file of a later format stops the start, and is not taken for damage") {
  const std::string snapshot = snapshot_name({.revision = 1});
  CHECK_THROWS_WITH(open_with(snapshot, Signature{"ORRYSNAP", 2}.bytes()),
                    Contains("format version 2"));
  CHECK_THROWS_WITH(open_with(segment, Signature{"ORRYJRNL", 2}.bytes() + std::string(32, ' ')),
                    Contains("format version 2"));
  folder.names.erase(snapshot);
  CHECK_THROWS_WITH(open_with("notes.txt", ""), Contains("no snapshot"));
}

TEST_CASE_METHOD(StoredHive, "snapshots come by time or by journal size, and old files go") {
  const bool by_time = GENERATE(true, false);
  Node node(
      {
          .workers = 1,
          .snapshot_seconds = by_time ? 2U : 1000U,
          .snapshot_journal_bytes = by_time ? mebibyte : 500,
          .snapshots_kept = 3,
      },
      folder.open());
  node.steward.open();
  folder.put("notes.txt", "mine");
  for (int second = 0; second < 40; ++second) {
    play(node, 3);
    node.steward.on_second();
    node.run_all_tasks();
    REQUIRE(folder.names.size() <= 8);
  }
  CHECK(node.metrics.snapshots >= 10);
  const Listing listing(*folder.open());
  REQUIRE(listing.snapshots.size() == 3);
  CHECK(*listing.segments.begin() == listing.snapshots.back().stamp.revision + 1);
  CHECK(folder.names.contains("notes.txt"));

  // A world that stands still needs none.
  node.steward.keeper()->snapshotter().take_now();
  const std::uint64_t taken = node.metrics.snapshots;
  for (int second = 0; second < 5; ++second) node.steward.on_second();
  node.run_all_tasks();
  CHECK(node.metrics.snapshots == taken);
}

TEST_CASE_METHOD(StoredHive, "a disk that falls behind holds up answers and streams, but no tick") {
  Node node({.workers = 1, .limits = {.unsynced_bytes = 8192}}, folder.open());
  node.steward.open();
  const World& world = node.simulation.world();
  node.simulation.recorder().add({.topics = {{Trigger::On::event, &world.type("Landed")}}});
  ChangeLog::Reader reader(node.log, node.simulation.stamp());
  Random random(1);
  int answered = 0;
  Code refusal = Code::ok;
  while (refusal != Code::resource_exhausted) {
    node.steward.tick();
    try {
      node.commit(random_hive_request(random, world), [&](const auto&...) { ++answered; });
    } catch (const Refusal& refused) {
      refusal = refused.code();
    }
  }
  CHECK_NOTHROW(node.steward.tick());
  CHECK(answered == 0);
  CHECK(reader.peek() == nullptr);
  node.run_all_tasks();
  CHECK(answered > 0);
  CHECK(reader.peek() != nullptr);
  CHECK(node.metrics.unsynced_bytes == 0);
}

}  // namespace orrery::server
