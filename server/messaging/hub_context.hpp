#pragma once

#include <functional>
#include <string>

#include "base/link.hpp"
#include "node/node.hpp"
#include "node/promise_queue.hpp"

namespace orrery::server {

/// How many of one world's messages may be on their way at once.
constexpr std::size_t window_messages = 8192;
/// An entry ends with the message or the verdict that reaches this size.
constexpr std::size_t max_entry_bytes = mebibyte / 4;

/// What the parts of a MessageHub share.
struct HubContext {
  Node& node;
  Dial dial;
  /// Is called when a link has been greeted or has closed.
  std::function<void()> on_link_change;
  PromiseQueue promises{node};
  std::string players_url{};

  [[nodiscard]] const StateMachine& state() const { return node.state(); }
  [[nodiscard]] const App& app() const { return state().game().app; }
  [[nodiscard]] const std::string& name() const { return state().world().name(); }
  [[nodiscard]] const Peer* peer(const std::string& world) const {
    return state().messaging().find(world);
  }
};

}  // namespace orrery::server
