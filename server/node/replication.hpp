#pragma once

#include <atomic>
#include <memory>

#include "base/limits.hpp"
#include "node/backlog.hpp"
#include "node/promise_gate.hpp"

namespace orrery::server {

/// Where a standby sends its clients. Either part is empty if it is not known.
struct Redirect {
  std::string address;
  std::string players_url;

  friend bool operator==(const Redirect&, const Redirect&) = default;
};

/// What a node in a cluster shares with the thread that talks to the other members.
struct Replication {
  Replication(const Limits& limits, Metrics& metrics,
              std::function<void(std::uint64_t)> on_promised)
      : backlog(limits.backlog_bytes, metrics), promises(std::move(on_promised)) {}

  Backlog backlog;
  PromiseGate promises;
  std::atomic<std::shared_ptr<const Redirect>> redirect{std::make_shared<const Redirect>()};
  /// Is set before the node opens, and called on any thread when the backlog or the gate changes.
  std::function<void()> on_change = [] {};
};

}  // namespace orrery::server
