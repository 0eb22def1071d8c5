#include "../catch.hpp"
#include "hive.hpp"
#include "journal/framing.hpp"
#include "simulated_disk.hpp"

namespace orrery::server {
namespace {

/// A folder with one snapshot, and a segment in which each write was synced by itself.
class StoredHive {
 public:
  StoredHive() {
    TestNode node({.workers = 1}, folder.open());
    node.open();
    fingerprints.push_back(node.fingerprint());
    play(node, 6);
  }

  void play(TestNode& node, int rounds) {
    for (int round = 0; round < rounds; ++round) {
      node.tick();
      fingerprints.push_back(node.fingerprint());
      try {
        node.submit(random_hive_request(random_, node.state().world()), [](const auto&...) {});
        fingerprints.push_back(node.fingerprint());
      } catch (const StatusError&) {
        node.when_durable([](const auto&...) {});
      }
      node.run_all_tasks();
    }
  }

  /// Opens a node on a copy of the folder, in which one file is replaced.
  std::unique_ptr<TestNode> open_with(const std::string& name, const std::string& bytes) {
    copy = std::make_unique<SimulatedFolder>();
    for (const auto& [file, content] : folder.contents()) copy->put(file, content);
    copy->put(name, bytes);
    auto node = std::make_unique<TestNode>(Settings{.workers = 1}, copy->open());
    node->open();
    return node;
  }

  SimulatedFolder folder;
  std::unique_ptr<SimulatedFolder> copy;
  /// The world's fingerprint at each revision, starting from 1.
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
    const std::uint64_t revision = node->state().stamp().revision;
    REQUIRE(revision - reached <= 1);
    reached = revision;
    REQUIRE(node->fingerprint() == fingerprints.at(revision - 1));

    node->tick();
    node->persistence()->journal().flush();
    TestNode again({.workers = 1}, copy->open());
    again.open();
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
    REQUIRE(copy->contents().size() == 4);
    REQUIRE(copy->contents().at(segment) == damaged);
  }
}

TEST_CASE_METHOD(StoredHive, "the snapshot before a damaged one is used, with the journal since") {
  TestNode node({.workers = 1}, folder.open());
  node.open();
  node.persistence()->snapshotter().take_now();
  const std::string name = node.persistence()->snapshotter().latest().name;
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
  CHECK_THROWS_WITH(open_with(snapshot, Signature{"ORRYSNAP", 3}.bytes()),
                    Contains("format version 3"));
  CHECK_THROWS_WITH(open_with(segment, Signature{"ORRYJRNL", 3}.bytes() + std::string(32, ' ')),
                    Contains("format version 3"));
  folder.names.erase(snapshot);
  CHECK_THROWS_WITH(open_with("notes.txt", ""), Contains("no snapshot"));
}

TEST_CASE_METHOD(StoredHive, "snapshots come by time or by journal size, and old files go") {
  const bool by_time = GENERATE(true, false);
  TestNode node(
      {
          .workers = 1,
          .snapshot_seconds = by_time ? 2U : 1000U,
          .snapshot_journal_bytes = by_time ? mebibyte : 500,
          .snapshots_kept = 3,
      },
      folder.open());
  node.open();
  folder.put("notes.txt", "mine");
  for (int second = 0; second < 40; ++second) {
    play(node, 3);
    node.on_second();
    node.run_all_tasks();
    REQUIRE(folder.names.size() <= 10);
  }
  CHECK(node.metrics().snapshots >= 10);
  const DirectoryListing listing(*folder.open());
  REQUIRE(listing.snapshots.size() == 3);
  CHECK(*listing.segments.begin() == listing.snapshots.back().stamp.revision + 1);
  CHECK(folder.names.contains("notes.txt"));

  // An unchanged world needs no further snapshot.
  node.persistence()->snapshotter().take_now();
  const std::uint64_t taken = node.metrics().snapshots;
  for (int second = 0; second < 5; ++second) node.on_second();
  node.run_all_tasks();
  CHECK(node.metrics().snapshots == taken);
}

TEST_CASE_METHOD(StoredHive, "a disk that falls behind holds up answers and streams, but no tick") {
  TestNode node({.workers = 1, .limits = {.unsynced_bytes = 8192}}, folder.open());
  node.open();
  const World& world = node.state().world();
  const auto subscription =
      node.subscribe({.topics = {{Trigger::On::event, &world.type("Landed")}}}, {});
  ChangeFeed::Reader reader(node.change_feed(), node.state().stamp());
  Random random(1);
  int answered = 0;
  Code code = Code::ok;
  while (code != Code::resource_exhausted) {
    node.tick();
    try {
      node.submit(random_hive_request(random, world), [&](const auto&...) { ++answered; });
    } catch (const StatusError& error) {
      code = error.code();
    }
  }
  CHECK_NOTHROW(node.tick());
  CHECK(answered == 0);
  CHECK(reader.peek() == nullptr);
  node.run_all_tasks();
  CHECK(answered > 0);
  CHECK(reader.peek() != nullptr);
  CHECK(node.metrics().unsynced_bytes == 0);
}

}  // namespace orrery::server
