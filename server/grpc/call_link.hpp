#pragma once

#include <deque>
#include <mutex>
#include <optional>

#include "base/call.hpp"
#include "base/link.hpp"

namespace orrery::server {

/// The end of a link that was called. What was sent before `close` is still written, but the
/// listener is told at once, since a frozen daemon may never take it.
class CallLink final : public Link, public std::enable_shared_from_this<CallLink> {
 public:
  explicit CallLink(CallPtr call) : call_(std::move(call)) {}

  /// Call it once, before `receive`.
  void listen(Listener listener);
  /// Hands the listener a request. One thread at a time may call it.
  void receive(std::string message);

  void send(std::string message) override;
  void close(Status why) override;

 private:
  /// Writes the next message, or ends the call if none is left and the link has closed.
  void write_next();
  /// Tells the listener of a close, unless it is in use or has been told. Releases the lock.
  void report_close(std::unique_lock<std::mutex>& lock);

  const CallPtr call_;
  std::mutex mutex_;
  Listener listener_;
  std::deque<std::string> queue_;
  std::optional<Status> closed_;
  bool writing_ = false;
  bool delivering_ = false;
};

}  // namespace orrery::server
