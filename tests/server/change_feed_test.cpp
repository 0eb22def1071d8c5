#include "views/change_feed.hpp"

#include "../catch.hpp"

namespace orrery::server {
namespace {

/// A history of 10,000 bytes and 60 s, on a clock that the test moves.
struct SmallHistory {
  Time now;
  Metrics metrics;
  ChangeFeed feed{{.history_bytes = 10'000}, [this] { return now; }, metrics};
  std::uint64_t revision = 0;

  void append(std::size_t spawns) {
    ChangeSet next{{.revision = ++revision}};
    if (spawns > 0) {
      next.changes.push_back(
          {.topic = {Trigger::On::spawned}, .rows = {spawns, std::vector<Entity>(spawns)}});
    }
    feed.mark_durable(next.stamp);
    feed.append(std::move(next));
  }

  ChangeFeed::Reader new_reader() { return {feed, {.revision = revision}}; }

  static std::vector<std::uint64_t> read_all(ChangeFeed::Reader& reader) {
    std::vector<std::uint64_t> revisions;
    while (const auto next = reader.peek()) {
      revisions.push_back(next->stamp.revision);
      reader.advance(*next);
    }
    return revisions;
  }
};

TEST_CASE_METHOD(SmallHistory, "each reader gets what followed its start, and then the present") {
  ChangeFeed::Reader early = new_reader();
  append(1);
  ChangeFeed::Reader late = new_reader();
  append(0);
  append(1);
  append(0);
  CHECK(read_all(late) == std::vector<std::uint64_t>{3});
  CHECK(read_all(early) == std::vector<std::uint64_t>{1, 3});
  CHECK(early.stamp().revision == 4);

  ChangeFeed::Reader resumed(feed, {.revision = 2});
  CHECK(read_all(resumed) == std::vector<std::uint64_t>{3});
  now += std::chrono::seconds(61);
  feed.trim();
  CHECK(metrics.history_bytes == 0);
}

TEST_CASE_METHOD(SmallHistory, "a reader that history has outgrown is told, and others go on") {
  ChangeFeed::Reader stalled = new_reader();
  ChangeFeed::Reader prompt = new_reader();
  for (int i = 0; i < 100; ++i) {
    append(100);
    REQUIRE(metrics.history_bytes <= 10'000);
    REQUIRE(read_all(prompt).size() == 1);
  }
  CHECK_THROWS_WITH(stalled.peek(), Contains("what followed revision 0 is gone"));
}

TEST_CASE_METHOD(SmallHistory, "a revision is kept for its time, and quiet costs no reader") {
  ChangeFeed::Reader stalled = new_reader();
  append(1);
  ChangeFeed::Reader idle = new_reader();
  now += std::chrono::seconds(60);
  feed.trim();
  CHECK(stalled.peek() != nullptr);

  now += std::chrono::seconds(1);
  append(1);
  CHECK_THROWS_WITH(stalled.peek(), Contains("limits.history_seconds"));
  CHECK(read_all(idle) == std::vector<std::uint64_t>{2});
}

TEST_CASE_METHOD(SmallHistory, "a revision larger than all of history can still be read") {
  ChangeFeed::Reader reader = new_reader();
  append(5000);
  append(0);
  CHECK(read_all(reader) == std::vector<std::uint64_t>{1});
}

TEST_CASE_METHOD(SmallHistory, "a revision that is durable before it is appended is not skipped") {
  ChangeFeed::Reader reader = new_reader();
  feed.mark_durable({.revision = 1});
  CHECK(reader.peek() == nullptr);
  append(1);
  CHECK(read_all(reader) == std::vector<std::uint64_t>{1});
}

}  // namespace
}  // namespace orrery::server
