#include "views/stream_set.hpp"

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

struct TwoSecondStreams {
  Executor output{"output"};
  StreamSet streams{output, 2};
  std::shared_ptr<FakeCall> call = std::make_shared<FakeCall>();
  std::shared_ptr<Counting> source = std::make_shared<Counting>();

  ~TwoSecondStreams() { output.stop(); }

  void pass_seconds(int count) {
    for (int i = 0; i < count; ++i) streams.on_second();
    output.drain();
  }
};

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
  output.drain();
  call->finish({Code::cancelled, ""});
  call->read();
  output.drain();
  CHECK(source.use_count() == 1);
  CHECK(source->given == 1);
}

}  // namespace
}  // namespace orrery::server
