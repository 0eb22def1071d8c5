#pragma once

#include <functional>
#include <memory>
#include <string>

#include "base/status.hpp"

namespace orrery::server {

/// The size of the largest message that a link must carry.
constexpr std::size_t max_link_message_bytes = 16 << 20;

/// One end of a stream between two daemons, in encoded messages. They arrive in order, until the
/// link closes. Any thread may use it, and no call waits. Its users bound what they have in flight.
class Link {
 public:
  /// Both are called on any thread, one at a time, and must not block.
  struct Listener {
    std::function<void(std::string)> message;
    /// Is called once, whichever end closed the link, or if it could not be made.
    std::function<void(const Status&)> closed;
  };

  virtual ~Link() = default;

  /// Does nothing once the link has closed.
  virtual void send(std::string message) = 0;
  /// Messages that are in flight may be lost. The end that dialled is told the other's status.
  virtual void close(Status why) = 0;
};

/// Makes a link to the daemon at that HOST:PORT. It does not block. A daemon that cannot be
/// trusted gets no message, and none of its own arrives.
using Dial = std::function<std::shared_ptr<Link>(const std::string& address, Link::Listener)>;

}  // namespace orrery::server
