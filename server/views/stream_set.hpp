#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "base/call.hpp"
#include "base/executor.hpp"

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

/// Moves messages from sources to their calls, one write in flight each, on the output thread.
/// Any thread may call it.
class StreamSet {
 public:
  /// A stream that holds a copy is ended if its client reads nothing for `stall_seconds`.
  StreamSet(Executor& output, std::uint64_t stall_seconds)
      : output_(output), stall_seconds_(stall_seconds) {}

  /// The source is destroyed when the call ends.
  void open(CallPtr call, std::shared_ptr<StreamSource> source);
  /// Polls the sources again, because one of them may have a new message.
  void wake();
  void on_second();

 private:
  struct Stream {
    CallPtr call;
    std::shared_ptr<StreamSource> source;
    bool writing = false;
    std::uint64_t stalled_seconds = 0;
  };

  void age(Stream& stream) const;
  void pump(std::uint64_t id);
  void pump_all();
  void end(std::uint64_t id, Status status);

  Executor& output_;
  std::uint64_t stall_seconds_;
  std::atomic<bool> wake_pending_ = false;
  std::map<std::uint64_t, Stream> streams_;
  std::uint64_t next_id_ = 0;
};

}  // namespace orrery::server
