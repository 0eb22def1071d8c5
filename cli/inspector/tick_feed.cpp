#include "cli/inspector/tick_feed.hpp"

#include <condition_variable>

namespace orrery::cli::inspector {

TickFeed::TickFeed(const client::Endpoint& endpoint)
    : daemon_(endpoint, client::Client::no_timeout),
      thread_([this](const std::stop_token& stop) { run(stop); }) {}

v1::WatchTicksResponse TickFeed::after(std::uint64_t tick) {
  v1::WatchTicksResponse response;
  const std::scoped_lock lock(mutex_);
  for (const v1::TickReport& report : reports_) {
    if (report.tick() > tick) *response.add_ticks() = report;
  }
  return response;
}

void TickFeed::run(const std::stop_token& stop) {
  std::condition_variable_any retry_delay;
  while (!stop.stop_requested()) {
    try {
      daemon_.use([&](const client::Client& client) { read_ticks(client, stop); });
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
      // The page's own calls get the same error, and the page shows it.
    }
    std::unique_lock lock(mutex_);
    reports_.clear();
    retry_delay.wait_for(lock, stop, std::chrono::milliseconds(500), [] { return false; });
  }
}

void TickFeed::read_ticks(const client::Client& client, const std::stop_token& stop) {
  constexpr std::size_t max_reports = 300;
  const auto stream = client.call(v1::WatchTicksRequest{});
  const std::stop_callback cancel(stop, [&] { stream->cancel(); });
  for (v1::WatchTicksResponse response; stream->read(response);) {
    const std::scoped_lock lock(mutex_);
    for (v1::TickReport& report : *response.mutable_ticks()) reports_.push_back(std::move(report));
    while (reports_.size() > max_reports) reports_.pop_front();
  }
}

}  // namespace orrery::cli::inspector
