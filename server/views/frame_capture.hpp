#pragma once

#include <atomic>
#include <span>

#include "base/status.hpp"
#include "views/frame_queue.hpp"
#include "views/interest_manager.hpp"

namespace orrery::server {

/// Copies what the views of some frames hold just now, on all workers.
class FrameCapture {
 public:
  struct PendingFrame {
    /// Comes with its views, and gets their copies.
    Frame frame;
    /// What its views hold.
    std::atomic<std::size_t> bytes = 0;
    /// The last that its frame keeps.
    const SweepResult* result = nullptr;
    /// Whoever sets it also sets `failure`.
    std::atomic<bool> failed = false;
    Status failure;
  };

  FrameCapture(const StateMachine& state, const Limits& limits, Budget& responses)
      : state_(state), limits_(limits), responses_(responses), manager_(state, responses) {}

  /// A shot that would pass a limit fails, and the others go on.
  void capture(std::span<PendingFrame> frames);

 private:
  void charge(PendingFrame& pending, std::size_t bytes) const;

  const StateMachine& state_;
  const Limits& limits_;
  Budget& responses_;
  InterestManager manager_;
};

}  // namespace orrery::server
