#include <set>

#include "daemon.hpp"

namespace orrery::e2e {
namespace {

/// Holds one timed event of a trace.
struct Slice {
  std::string category;
  std::string name;
  double thread;
  double start;
  double end;
  double rows;
};

/// Returns the trace's slices by process. The trace shows each tick as one process.
std::map<double, std::vector<Slice>> slices_of(const GetTraceResponse& response) {
  google::protobuf::Struct trace;
  parse_into(trace, response.json());
  std::map<double, std::vector<Slice>> slices;
  for (const auto& value : trace.fields().at("traceEvents").list_value().values()) {
    auto event = value.struct_value().fields();
    if (event["ph"].string_value() != "X") continue;
    auto args = event["args"].struct_value().fields();
    const double start = event["ts"].number_value();
    slices[event["pid"].number_value()].push_back(
        {event["cat"].string_value(), event["name"].string_value(), event["tid"].number_value(),
         start, start + event["dur"].number_value(), args["rows"].number_value()});
  }
  return slices;
}

}  // namespace

TEST_CASE("a trace has every row of every system, in slices that nest as a viewer needs") {
  const Daemon daemon(
      {"--paused", "--workers", "2", "--plugin", "million", "--set", "million.entities=20000"});
  CHECK(slices_of(daemon.call<GetTraceRequest>()).empty());
  daemon.step(3);
  // The trace must stay valid after the plugin whose systems it names is reloaded.
  daemon.call<ReloadPluginRequest>("{name: 'million'}");
  auto ticks = slices_of(daemon.call<GetTraceRequest>());
  REQUIRE(ticks.size() == 2);
  CHECK(ticks[1].front().name == "tick 3");
  CHECK(ticks[2].front().end >= ticks[1].front().end);

  constexpr double rounding = 0.0005;
  for (auto& [process, slices] : ticks) {
    const Slice tick_slice = slices.front();
    slices.erase(slices.begin());
    std::ranges::sort(slices, {},
                      [](const Slice& slice) { return std::pair(slice.start, slice.end); });
    std::map<std::string, double> rows;
    std::map<double, double> thread_end;
    std::set<std::string> categories;
    for (const Slice& slice : slices) {
      CAPTURE(slice.name);
      CHECK(slice.start + rounding >= std::exchange(thread_end[slice.thread], slice.end));
      CHECK(slice.end <= tick_slice.end + rounding);
      rows[slice.name] += slice.rows;
      categories.insert(slice.category);
    }
    CHECK(rows["integrate_motion"] == 20'000);
    CHECK(rows["ai_decide"] == 800);
    CHECK(categories == std::set<std::string>{"capture", "flush", "job"});
  }
}

}  // namespace orrery::e2e
