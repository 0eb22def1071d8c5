#pragma once

#include <cstdint>
#include <deque>
#include <mutex>
#include <thread>

#include "cli/inspector/reconnecting_client.hpp"

namespace orrery::cli::inspector {

/// Reads WatchTicks and keeps the latest reports. Pages poll the feed, because a stream for each
/// page would use up the six connections that a browser allows to one host.
class TickFeed {
 public:
  explicit TickFeed(const client::Endpoint& endpoint);

  /// Returns the kept reports of the ticks after `tick`. The reports are cleared when the daemon
  /// disconnects.
  v1::WatchTicksResponse after(std::uint64_t tick);

 private:
  void run(const std::stop_token& stop);
  void read_ticks(const client::Client& client, const std::stop_token& stop);

  ReconnectingClient daemon_;
  std::mutex mutex_;
  std::deque<v1::TickReport> reports_;
  std::jthread thread_;
};

}  // namespace orrery::cli::inspector
