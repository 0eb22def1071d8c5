#pragma once

#include <map>
#include <memory>

#include "call/call.hpp"
#include "loop/tick_loop.hpp"
#include "watch/camera.hpp"
#include "watch/frame_queue.hpp"

namespace orrery::server {

/// The views of every Watch stream, and when each stream is owed a frame. All frames that are due
/// together are captured together. It is for the tick thread.
class Watchers {
 public:
  /// `on_frames` is called when some queue has gained a frame.
  Watchers(const Settings& settings, Simulation& simulation, const TickLoop& loop, Inbox& inbox,
           Budget& responses, Metrics& metrics, std::function<void()> on_frames);

  /// Applies a stream's request. After its first, returns the queue that its frames will come by.
  std::shared_ptr<FrameQueue> apply(const CallPtr& call, const ViewChanges& changes);

  void on_tick();
  /// Owes a frame to each stream that is behind a paused world.
  void on_change_at_rest();
  /// Finds each view's fields again, and drops those that have lost any.
  void on_migration();

 private:
  struct Dropped {
    std::string error;
    std::uint64_t lineage = 0;
  };

  struct Stream {
    CallPtr call;
    std::shared_ptr<FrameQueue> queue;
    std::map<std::uint32_t, OpenView> views;
    std::map<std::uint32_t, Dropped> errors;
    std::uint32_t every_ticks = 1;
    std::uint64_t requests_applied = 0;
    /// Of its latest frame.
    std::uint64_t revision = 0;
    bool owed = false;
  };

  void set_view(Stream& stream, const ViewChanges::Set& set);
  /// A function for any thread, which may outlive this once the inbox is closed.
  [[nodiscard]] std::function<void()> reminder();
  void forget_ended();
  void capture_owed();
  void deliver(Stream& stream, Camera::Shot& shot);

  const Settings& settings_;
  Simulation& simulation_;
  const TickLoop& loop_;
  Inbox& inbox_;
  Metrics& metrics_;
  std::function<void()> on_frames_;
  Camera camera_;
  std::map<const Call*, Stream> streams_;
  std::uint64_t lineages_ = 0;
};

}  // namespace orrery::server
