#pragma once

#include <atomic>
#include <span>

#include "call/status.hpp"
#include "watch/finder.hpp"
#include "watch/frame_queue.hpp"

namespace orrery::server {

/// Copies what the views of some frames hold just now, on all workers.
class Camera {
 public:
  struct Shot {
    /// Comes with its views, and gets their copies.
    Frame frame;
    /// What its views hold.
    std::atomic<std::size_t> bytes = 0;
    /// The last that its frame keeps.
    const Haul* haul = nullptr;
    /// Whoever sets it also sets `failure`.
    std::atomic<bool> failed = false;
    Status failure;
  };

  Camera(Simulation& simulation, const Limits& limits, Budget& responses)
      : limits_(limits), responses_(responses), finder_(simulation, responses) {}

  /// A shot that would pass a limit fails, and the others go on.
  void take(std::span<Shot> shots);

 private:
  void charge(Shot& shot, std::size_t bytes) const;

  const Limits& limits_;
  Budget& responses_;
  Finder finder_;
};

}  // namespace orrery::server
