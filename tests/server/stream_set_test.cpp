#include "views/stream_set.hpp"

#include <array>
#include <latch>

#include "../catch.hpp"
#include "fake_call.hpp"

namespace orrery::server {
namespace {

struct Counting final : StreamSource {
  std::atomic<int> given = 0;
  Lease copy;

  std::optional<std::string> next() override { return std::to_string(++given); }
  [[nodiscard]] bool holds_copy() const override { return copy != nullptr; }
};

/// A source with a large copy, whose first message takes until the test lets it go.
struct Laborious final : StreamSource {
  Laborious(std::latch& begun, std::latch& go_on) : started(begun), released(go_on) {}

  std::optional<std::string> next() override {
    started.count_down();
    released.wait();
    return "large";
  }
  [[nodiscard]] std::size_t next_copy_bytes() const override { return Encoders::min_bulk_bytes; }
  [[nodiscard]] bool holds_copy() const override { return true; }

  std::latch& started;
  std::latch& released;
};

struct OneReply final : StreamSource {
  explicit OneReply(std::size_t copied) : bytes(copied) {}

  std::optional<std::string> next() override { return "reply"; }
  [[nodiscard]] std::size_t next_copy_bytes() const override { return bytes; }
  [[nodiscard]] bool is_reply() const override { return true; }

  std::size_t bytes;
};

struct TwoSecondStreams {
  Encoders encoders{2};
  DurationCounter busy;
  StreamSet streams{encoders, 2, busy};
  std::shared_ptr<FakeCall> call = std::make_shared<FakeCall>();
  std::shared_ptr<Counting> source = std::make_shared<Counting>();

  ~TwoSecondStreams() {
    encoders.light.halt();
    encoders.bulk.halt();
    encoders.small_queries.halt();
    encoders.large_reads.halt();
  }

  void drain() { streams.drain(std::chrono::minutes(1)); }
  void pass_seconds(int count) {
    drain();
    for (int i = 0; i < count; ++i) streams.on_second();
    drain();
  }
};

TEST_CASE_METHOD(TwoSecondStreams, "large copies are encoded at once, and delay no small message") {
  std::latch started(2);
  std::latch released(1);
  const std::array large{std::make_shared<FakeCall>(), std::make_shared<FakeCall>()};
  for (const auto& each : large) streams.open(each, std::make_shared<Laborious>(started, released));
  started.wait();
  streams.open(call, source);
  CHECK(call->read() == "1");
  CHECK(call->read() == "2");
  released.count_down();
  drain();
}

TEST_CASE_METHOD(TwoSecondStreams, "a reply of any size needs none of the streams' encoders") {
  encoders.light.halt();
  encoders.bulk.halt();
  streams.open(call, std::make_shared<OneReply>(GENERATE(0, 1) * Encoders::min_bulk_bytes));
  CHECK(call->read() == "reply");
}

TEST_CASE_METHOD(TwoSecondStreams, "time on an encoder does not count as the client's stall") {
  std::latch started(1);
  std::latch released(1);
  streams.open(call, std::make_shared<Laborious>(started, released));
  started.wait();
  for (int i = 0; i < 5; ++i) streams.on_second();
  released.count_down();
  pass_seconds(2);
  CHECK_FALSE(call->ended());
}

TEST_CASE_METHOD(TwoSecondStreams, "a free encoder helps with a loop, whose exception comes back") {
  std::latch both(2);
  const auto job = [&](std::size_t index) {
    both.arrive_and_wait();
    if (index == 1) throw std::runtime_error("the second job");
  };
  CHECK_THROWS_WITH(encoders.bulk.parallel_for(2, job), "the second job");
}

TEST_CASE_METHOD(TwoSecondStreams, "a client that stops reading costs one message") {
  streams.open(call, source);
  streams.wake();
  pass_seconds(10);
  CHECK(source->given == 1);
  CHECK(call->read() == "1");
  CHECK(call->read() == "2");
}

TEST_CASE_METHOD(TwoSecondStreams, "a stalled client gives back its copy of the world") {
  std::atomic<std::uint64_t> used = 0;
  Budget budget(used, 100, "responses", "limits.response_bytes");
  source->copy = budget.take(60);
  CHECK_THROWS_WITH(budget.take(41), Contains("limit is 100 (limits.response_bytes)"));
  streams.open(call, std::move(source));

  pass_seconds(2);
  CHECK_FALSE(call->ended());
  pass_seconds(1);
  CHECK(call->status().code == Code::resource_exhausted);
  CHECK(used == 0);
}

TEST_CASE_METHOD(TwoSecondStreams, "a source is let go when its client cancels during a write") {
  streams.open(call, source);
  drain();
  call->finish({Code::cancelled, ""});
  call->read();
  drain();
  CHECK(source.use_count() == 1);
  CHECK(source->given == 1);
}

}  // namespace
}  // namespace orrery::server
