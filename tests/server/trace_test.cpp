#include <google/protobuf/struct.pb.h>
#include <google/protobuf/util/json_util.h>

#include "../catch.hpp"
#include "node/trace_events.hpp"

namespace orrery::server {
namespace {

using std::chrono::microseconds;

TEST_CASE("the tracer keeps the latest tick, and the slowest of the last minute") {
  Tracer tracer(1);
  CHECK(tracer.ticks().empty());
  const std::map<std::uint64_t, int> slow{{5, 900}, {52, 70}, {53, 80}, {54, 75}, {88, 300}};
  for (std::uint64_t tick = 1; tick < 100; ++tick) {
    tracer.on_tick({.tick = tick},
                   {.captured = microseconds(slow.contains(tick) ? slow.at(tick) : 1)});
  }
  const std::vector<TracedTick> ticks = tracer.ticks();
  REQUIRE(ticks.size() == 7);
  CHECK(ticks[0].tick == 99);
  CHECK(ticks[1].tick == 88);
  CHECK(ticks[2].tick == 53);
}

TEST_CASE("a trace too large to send keeps the longest spans, and says how many it left out") {
  TracedTick tick{.tick = 7, .workers = 1, .systems = {{"move"}}};
  for (int i = 1; i <= 1000; ++i) tick.spans.push_back({.end = microseconds(i)});
  constexpr std::size_t max_bytes = 20'000;
  const std::string json = trace_events({tick, tick, tick}, max_bytes);
  CHECK(json.size() < max_bytes);

  google::protobuf::Struct trace;
  REQUIRE(google::protobuf::util::JsonStringToMessage(json, &trace).ok());
  double jobs = 0;
  double left_out = 0;
  for (const auto& value : trace.fields().at("traceEvents").list_value().values()) {
    const auto& event = value.struct_value().fields();
    const auto& args = event.at("args").struct_value().fields();
    if (args.contains("spans_left_out")) left_out += args.at("spans_left_out").number_value();
    if (!args.contains("rows")) continue;
    ++jobs;
    CHECK(event.at("dur").number_value() > 900);
  }
  CHECK(jobs > 100);
  CHECK(jobs + left_out == 2000);
}

}  // namespace
}  // namespace orrery::server
