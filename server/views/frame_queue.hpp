#pragma once

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>

#include "state/stamp.hpp"
#include "views/view.hpp"

namespace orrery::server {

/// A view that a stream has set.
struct OpenView {
  std::shared_ptr<const View> view;
  /// It stays the same when the view is replaced, and changes when it is removed and set again.
  std::uint64_t instance = 0;
};

/// All that a stream's views held at one revision.
struct Frame {
  struct Content {
    std::uint32_t id;
    OpenView open;
    QueryCopy copy;
    /// If set, the copy is deferred, and this makes it. It may throw RESOURCE_EXHAUSTED.
    std::function<QueryCopy()> materialize;
    /// A copy of each of the view's resources, which other views share.
    std::vector<std::shared_ptr<const QueryCopy>> resources;
  };

  Stamp stamp;
  std::uint64_t requests_applied = 0;
  /// The error of each view that was dropped since the previous frame.
  std::map<std::uint32_t, std::string> errors;
  std::vector<Content> views;
  /// The memory that the frame keeps alive, and the part of it that encoding the frame will read.
  std::size_t bytes = 0;
  std::size_t own_bytes = 0;
};

/// Takes a stream's frames from the tick thread to the encoders. It holds one large frame, or
/// enough small ones for ticks that run back to back. While it is full no frame is captured, so a
/// slow client costs the tick nothing.
class FrameQueue {
 public:
  /// `notify` is called when a queue that was found full has room again, and when it is abandoned.
  explicit FrameQueue(std::function<void()> notify) : notify_(std::move(notify)) {}

  /// Reports that the stream's call has ended.
  void abandon() { notify_(); }

  [[nodiscard]] bool has_room() {
    const std::lock_guard lock(mutex_);
    found_full_ = full();
    return !found_full_;
  }

  void push(Frame frame) {
    const std::lock_guard lock(mutex_);
    bytes_ += frame.bytes;
    frames_.push_back(std::move(frame));
  }

  /// Returns 0 if the queue is empty.
  [[nodiscard]] std::size_t next_own_bytes() {
    const std::lock_guard lock(mutex_);
    return frames_.empty() ? 0 : frames_.front().own_bytes;
  }

  std::optional<Frame> pop() {
    std::unique_lock lock(mutex_);
    if (frames_.empty()) return std::nullopt;
    Frame frame = std::move(frames_.front());
    frames_.pop_front();
    bytes_ -= frame.bytes;
    const bool awaited = !full() && std::exchange(found_full_, false);
    lock.unlock();
    if (awaited) notify_();
    return frame;
  }

 private:
  [[nodiscard]] bool full() const { return frames_.size() >= 256 || bytes_ >= 256 << 10; }

  std::function<void()> notify_;
  std::mutex mutex_;
  std::deque<Frame> frames_;
  std::size_t bytes_ = 0;
  bool found_full_ = false;
};

}  // namespace orrery::server
