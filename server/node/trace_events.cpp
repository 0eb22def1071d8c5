#include "node/trace_events.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"

namespace orrery::server {
namespace {

using std::chrono::nanoseconds;

/// The events of one tick, each with a comma after it.
class TickEvents {
 public:
  TickEvents(const TracedTick& tick, std::size_t process) : tick_(tick), process_(process) {}

  [[nodiscard]] std::string names(std::string_view kind) const {
    std::string events = name("process_name", 0,
                              fmt::format("{}: tick {}, {:.3f} ms", kind, tick_.tick,
                                          microseconds(tick_.marks.captured) / 1000));
    for (std::size_t worker = 0; worker < tick_.workers; ++worker) {
      events += name("thread_name", worker, fmt::format("worker {}", worker));
    }
    return events;
  }

  [[nodiscard]] std::string outline(std::string_view kind, std::size_t left_out) const {
    const auto& [simulated, recorded, captured] = tick_.marks;
    return slice("tick", fmt::format("tick {}", tick_.tick), 0, {}, captured,
                 fmt::format(R"(,"tick":{},"kind":"{}","spans_left_out":{})", tick_.tick, kind,
                             left_out)) +
           slice("capture", "Observe and journal", 0, simulated, recorded) +
           slice("capture", "Watch", 0, recorded, captured);
  }

  [[nodiscard]] std::string of(const SpanReport& span) const {
    if (span.kind != SpanReport::Kind::jobs) {
      const bool flush = span.kind == SpanReport::Kind::flush;
      return slice("flush", flush ? "flush" : "upkeep", span.worker, span.start, span.end);
    }
    const auto& [system, phase] = tick_.systems.at(span.system);
    return slice("job", system, span.worker, span.start, span.end,
                 fmt::format(R"(,"phase":"{}","rows":{})", to_string(phase), span.rows));
  }

 private:
  static double microseconds(nanoseconds time) { return static_cast<double>(time.count()) / 1000; }

  /// Viewers assume that thread ids are unique across processes.
  [[nodiscard]] std::string ids(std::size_t worker) const {
    return fmt::format(R"("pid":{},"tid":{})", process_, process_ * 1000 + worker);
  }

  [[nodiscard]] std::string name(std::string_view of, std::size_t worker,
                                 std::string_view text) const {
    return fmt::format(R"({{"ph":"M",{},"name":"{}","args":{{"name":"{}"}}}},)", ids(worker), of,
                       text);
  }

  [[nodiscard]] std::string slice(std::string_view category, std::string_view title,
                                  std::size_t worker, nanoseconds start, nanoseconds end,
                                  std::string_view more = "") const {
    return fmt::format(
        R"({{"ph":"X",{},"cat":"{}","name":{},"ts":{},"dur":{},"args":{{"worker":{}{}}}}},)",
        ids(worker), category, json_string(title), microseconds(start), microseconds(end - start),
        worker, more);
  }

  const TracedTick& tick_;
  std::size_t process_;
};

}  // namespace

std::string trace_events(std::vector<TracedTick> ticks, std::size_t max_bytes) {
  // Space that is reserved for a tick's outline and the enclosing brackets.
  constexpr std::size_t spare_bytes = 1024;
  std::string events;
  for (std::size_t i = 0; i < ticks.size(); ++i) {
    std::vector<SpanReport>& spans = ticks[i].spans;
    std::ranges::sort(spans, {}, [](const SpanReport& span) { return span.start - span.end; });
    const std::string_view kind = i == 0 ? "latest" : "slowest";
    const TickEvents tick(ticks[i], i + 1);
    const std::size_t room = i < 2 ? max_bytes / 2 : max_bytes - events.size();

    std::string inner = tick.names(kind);
    std::size_t left_out = spans.size();
    for (const SpanReport& span : spans) {
      const std::string event = tick.of(span);
      if (inner.size() + event.size() + spare_bytes > room) break;
      inner += event;
      --left_out;
    }
    if (i >= 2 && left_out > 0) break;
    events += tick.outline(kind, left_out);
    events += inner;
  }
  if (!events.empty()) events.pop_back();
  return fmt::format(R"({{"displayTimeUnit":"ms","traceEvents":[{}]}})", events);
}

}  // namespace orrery::server
