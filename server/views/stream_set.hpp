#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "base/call.hpp"
#include "base/clock.hpp"
#include "base/encoders.hpp"

namespace orrery::server {

/// Produces a stream's messages, on one encoder at a time. It is polled only when the client can
/// take another message, so a slow client costs no encoding.
class StreamSource {
 public:
  virtual ~StreamSource() = default;

  /// The next encoded message, if there is one yet. Throws to end the stream with an error.
  virtual std::optional<std::string> next() = 0;
  /// The size of the copy that the next message comes from, which chooses its encoder.
  [[nodiscard]] virtual std::size_t next_copy_bytes() const { return 0; }
  /// Whether the messages answer one read, and so must not wait behind those of other streams.
  [[nodiscard]] virtual bool is_reply() const { return false; }
  /// Called once a second, also while the client is not reading. May throw as `next` does.
  virtual void on_second() {}
  /// Whether the last message has been given.
  [[nodiscard]] virtual bool exhausted() const { return false; }
  /// Whether it holds a copy of part of the world, out of the budget that all clients share.
  [[nodiscard]] virtual bool holds_copy() const { return false; }
};

/// Moves messages from sources to their calls, one write in flight each. Streams take turns on the
/// encoders, a message at a time. Any thread may call it.
class StreamSet {
 public:
  /// A stream that holds a copy is ended if its client reads nothing for `stall_seconds`. The time
  /// that sources take is added to `busy`.
  StreamSet(Encoders& encoders, std::uint64_t stall_seconds, DurationCounter& busy)
      : encoders_(encoders), stall_seconds_(stall_seconds), busy_(busy) {}

  /// The source is destroyed when the call ends.
  void open(CallPtr call, std::shared_ptr<StreamSource> source);
  /// Polls the sources again, because one of them may have a new message.
  void wake();
  void on_second();
  /// Waits until no stream has a turn to take, or the time is up.
  void drain(Duration timeout);

 private:
  struct Stream {
    std::uint64_t id = 0;
    CallPtr call;
    /// The encoders for its small copies, and for its large ones.
    Executor* light = nullptr;
    Executor* bulk = nullptr;

    // Only the stream's turn uses these.
    std::shared_ptr<StreamSource> source;
    std::uint64_t stalled_seconds = 0;

    // The mutex guards these.
    bool has_turn = false;
    bool needs_another_turn = false;
    bool writing = false;
    bool ended = false;
    std::uint64_t seconds_passed = 0;
    /// Those of the seconds that passed during the write that is in flight.
    std::uint64_t seconds_unread = 0;
  };
  using StreamPtr = std::shared_ptr<Stream>;

  void post(Executor& executor, Executor::Task task);
  /// Applies `change` under the lock, and gives the stream a turn, unless it is gone.
  void update(std::uint64_t id, void (*change)(Stream&));
  void schedule_all(std::uint64_t seconds_passed);
  /// The caller holds the lock.
  void schedule(const StreamPtr& stream);
  void take_turn(const StreamPtr& stream, bool in_bulk);
  void age(Stream& stream, std::uint64_t seconds, std::uint64_t unread) const;
  void send_next(Stream& stream);
  static void end(Stream& stream, Status status);

  Encoders& encoders_;
  std::uint64_t stall_seconds_;
  DurationCounter& busy_;
  std::atomic<bool> wake_pending_ = false;
  /// The tasks that are posted or running.
  std::atomic<std::size_t> tasks_ = 0;

  /// No call and no source is used under this lock.
  std::mutex mutex_;
  std::condition_variable drained_;
  std::map<std::uint64_t, StreamPtr> streams_;
  std::uint64_t next_id_ = 0;
};

}  // namespace orrery::server
