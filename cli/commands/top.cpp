#include <cstdlib>
#include <future>
#include <mutex>

#include "cli/commands/commands.hpp"
#include "cli/commands/tick_summary.hpp"
#include "cli/syntax/numbers.hpp"
#include "cli/terminal/interrupt_handler.hpp"
#include "cli/terminal/screen.hpp"
#include "cli/terminal/text.hpp"

namespace orrery::cli {
namespace {

/// Reads tick reports on its own thread, because a paused world sends none and the display must
/// keep updating.
class TickCollector {
 public:
  TickCollector(client::StreamPtr<v1::WatchTicksResponse> stream, double tick_rate)
      : stream_(std::move(stream)),
        tick_rate_(tick_rate),
        reader_(std::async(std::launch::async, [this] { read_ticks(); })) {}
  ~TickCollector() { stream_->cancel(); }

  /// Waits for `interval`, and returns the ticks that arrived. Throws as soon as the stream ends.
  TickSummary collect_for(std::chrono::duration<double> interval) {
    if (reader_.wait_for(interval) == std::future_status::ready) {
      reader_.get();
      throw std::runtime_error("the daemon ended the stream of ticks");
    }
    const std::lock_guard lock(mutex_);
    return std::exchange(summary_, TickSummary(tick_rate_));
  }

 private:
  void read_ticks() {
    for (v1::WatchTicksResponse response; stream_->read(response);) {
      const std::lock_guard lock(mutex_);
      for (const v1::TickReport& report : response.ticks()) summary_.add(report);
    }
  }

  client::StreamPtr<v1::WatchTicksResponse> stream_;
  double tick_rate_;

  std::mutex mutex_;
  TickSummary summary_{tick_rate_};
  // This member is last, so that its thread is joined before the other members are destroyed.
  std::future<void> reader_;
};

void show_updates(const Invocation& invocation, const v1::GetStatusResponse& first,
                  std::chrono::duration<double> interval, std::uint64_t updates) {
  TickCollector ticks(invocation.open_stream(v1::WatchTicksRequest()), first.tick_rate());
  auto interval_start = std::chrono::steady_clock::now();
  // With --count, the updates stay on the terminal, so that they can be read afterwards.
  std::optional<Screen> screen;
  if (!invocation.has("--count") && Screen::available()) screen.emplace();
  const std::string title = fmt::format("{} (q quits)\n", printable(invocation.endpoint().target));
  if (screen) screen->show(title);
  // Quitting exits the process directly, because the main thread may be blocked in a call to a
  // frozen daemon, which cannot be cancelled.
  std::mutex screen_mutex;
  const auto quit = [&] {
    const std::lock_guard lock(screen_mutex);
    screen.reset();
    std::_Exit(EXIT_SUCCESS);
  };
  const InterruptHandler interrupt_handler(quit, screen && screen->has_keys());

  for (std::uint64_t update = 0; update < updates; ++update) {
    const TickSummary summary = ticks.collect_for(interval);
    const auto now = std::chrono::steady_clock::now();
    const std::string text = summary.text(invocation.daemon().call(v1::GetStatusRequest()),
                                          now - std::exchange(interval_start, now));
    const std::lock_guard lock(screen_mutex);
    if (screen) {
      screen->show(title + text);
    } else {
      write_output(update == 0 ? text : '\n' + text);
    }
  }
}

ExitCode run_top(const Invocation& invocation) {
  invocation.reject_together("--interval", "--json");
  std::uint64_t updates = invocation.unsigned_value("--count", 1).value_or(UINT64_MAX);
  const std::chrono::duration<double> interval(
      parse_double("--interval", invocation.value("--interval").value_or("1"), 0.05, 3600));
  const auto status = invocation.daemon().call(v1::GetStatusRequest());
  if (invocation.json()) {
    read_until_interrupted(*invocation.open_stream(v1::WatchTicksRequest()),
                           [&](const v1::WatchTicksResponse& response) {
                             invocation.print_if_json(response);
                             return response.ticks().empty() || --updates > 0;
                           });
  } else {
    show_updates(invocation, status, interval, updates);
  }
  return ExitCode::ok;
}

}  // namespace

Command top_command() {
  return {
      .name = "top",
      .summary = "Show tick, worker and system times, live",
      .flags = {{"--interval", "SECONDS", "Time between updates; 1 by default"},
                {"--count", "N", "End after so many updates"}},
      .details =
          "A system's time is summed over the workers. With --count, or with no terminal,\n"
          "updates follow each other as plain text. --json prints every tick's report.",
      .examples = {"top", "top --count 1 --interval 10", "top --json | jq '.ticks[]?.durationNs'"},
      .run = run_top};
}

}  // namespace orrery::cli
