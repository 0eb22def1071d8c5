#pragma once

#include <optional>
#include <string>

namespace orrery::server {

/// Produces a stream's messages, on the output thread. It is polled only when the client can take
/// another message, so a slow client costs no encoding.
class StreamSource {
 public:
  virtual ~StreamSource() = default;

  /// The next encoded message, if there is one yet. Throws to end the stream with an error.
  virtual std::optional<std::string> next() = 0;
  /// Called once a second, also while the client is not reading. May throw as `next` does.
  virtual void on_second() {}
  /// Whether the last message has been given.
  [[nodiscard]] virtual bool exhausted() const { return false; }
  /// Whether it holds a copy of part of the world, out of the budget that all clients share.
  [[nodiscard]] virtual bool holds_copy() const { return false; }
};

}  // namespace orrery::server
