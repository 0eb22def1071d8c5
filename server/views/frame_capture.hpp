#pragma once

#include <atomic>
#include <span>

#include "base/status.hpp"
#include "views/frame_queue.hpp"
#include "views/interest_manager.hpp"

namespace orrery::server {

/// Copies the current contents of the frames' views, on all workers.
class FrameCapture {
 public:
  struct PendingFrame {
    /// The caller fills in the frame's views, and `capture` adds their copies.
    Frame frame;
    /// The size of the views' copies so far.
    std::atomic<std::size_t> bytes = 0;
    /// The last sweep result that was counted in the frame's size.
    const SweepResult* result = nullptr;
    /// The thread that sets this flag also sets `failure`.
    std::atomic<bool> failed = false;
    Status failure;
  };

  FrameCapture(const StateMachine& state, const Limits& limits, Budget& responses)
      : state_(state), limits_(limits), responses_(responses), manager_(state, responses) {}

  /// A frame that would exceed a limit fails, without affecting the others.
  void capture(std::span<PendingFrame> frames);

 private:
  void charge(PendingFrame& pending, std::size_t bytes) const;

  const StateMachine& state_;
  const Limits& limits_;
  Budget& responses_;
  InterestManager manager_;
};

}  // namespace orrery::server
