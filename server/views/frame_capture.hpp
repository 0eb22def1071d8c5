#pragma once

#include <atomic>
#include <mutex>
#include <set>
#include <span>

#include "base/clock.hpp"
#include "base/status.hpp"
#include "views/frame_queue.hpp"
#include "views/interest_manager.hpp"
#include "views/read_context.hpp"
#include "views/shared_resources.hpp"
#include "views/shared_values.hpp"

namespace orrery::server {

/// The size of a frame's views so far. Encoders add the views that they make.
class FrameSize {
 public:
  /// Throws RESOURCE_EXHAUSTED once the size is over the limit.
  void add(std::size_t bytes, const Limits& limits);
  [[nodiscard]] std::size_t bytes() const { return bytes_; }

 private:
  std::atomic<std::size_t> bytes_ = 0;
};

/// Copies the current contents of the frames' views, on all workers.
class FrameCapture {
 public:
  struct PendingFrame {
    /// The caller fills in the frame's views, and `capture` adds their copies.
    Frame frame;
    std::shared_ptr<FrameSize> size = std::make_shared<FrameSize>();
    /// The last sweep result or table copy that was counted in the frame's memory.
    const void* counted = nullptr;
    /// The shared values that `size` counts.
    std::set<const SharedValue*> charged;
    std::mutex charged_mutex;
    /// The frame's share of the work, in the ticks of a Duration.
    std::atomic<Duration::rep> work = 0;
    /// Set if the frame is incomplete, because a copy has to wait for its memory.
    bool postponed = false;
    /// The thread that sets this flag also sets `failure`.
    std::atomic<bool> failed = false;
    Status failure;
  };

  FrameCapture(const StateMachine& state, Budget& budget, CopyBuffers& buffers,
               const Limits& limits)
      : context_{state, budget, buffers, nullptr},
        limits_(limits),
        manager_(context_.state, context_.budget),
        resources_(context_.state),
        values_(context_.state, context_.budget) {}

  /// A frame that would exceed a limit fails, without affecting the others. Returns the number of
  /// buffers that postponed frames wait for, and calls `on_buffer` later as each is ready. Without
  /// that function, no frame is postponed.
  std::size_t capture(std::span<PendingFrame> frames, std::function<void()> on_buffer);

 private:
  class Collector;

  ReadContext context_;
  const Limits& limits_;
  InterestManager manager_;
  SharedResources resources_;
  SharedValues values_;
};

}  // namespace orrery::server
