#pragma once

#include <map>
#include <memory>

#include "base/call.hpp"
#include "base/metrics.hpp"
#include "base/threads.hpp"
#include "state/record.hpp"
#include "views/frame_capture.hpp"
#include "views/frame_queue.hpp"
#include "views/frame_throttle.hpp"

namespace orrery::server {

/// Holds the views of every Watch stream, and decides when each stream is due a frame. All due
/// frames are captured together. Only the tick thread may use it.
class Watchers {
 public:
  struct Host {
    Threads::Post tick_thread;
    std::function<bool()> paused;
    /// Is called when some queue has gained a frame.
    std::function<void()> on_frames;
  };

  Watchers(const Settings& settings, const StateMachine& state, Budget& responses,
           CopyBuffers& buffers, Metrics& metrics, Host host);

  /// Applies a stream's request. Returns the stream's frame queue for its first request, else null.
  std::shared_ptr<FrameQueue> apply(const CallPtr& call, const ViewChanges& changes);

  /// Marks the streams that are due a frame after this commit.
  void on_commit(const Record& record);
  /// A paused world has no tick to send frames, so this schedules one for each stream that is
  /// behind.
  void catch_up_if_paused();
  /// Captures the frames that are due after a tick which took `tick_cost`.
  void on_tick(Duration tick_cost);

 private:
  struct Dropped {
    std::string error;
    std::uint64_t instance = 0;
  };

  struct Stream {
    CallPtr call;
    std::shared_ptr<FrameQueue> queue;
    std::map<std::uint32_t, OpenView> views;
    std::map<std::uint32_t, Dropped> errors;
    std::uint32_t every_ticks = 1;
    std::uint64_t requests_applied = 0;
    /// The revision of the stream's latest frame.
    std::uint64_t revision = 0;
    bool frame_due = false;
    /// Set if the due frame was started and postponed: how many of the buffers that its capture
    /// asked for are not ready yet.
    std::shared_ptr<const std::size_t> postponed{};
    CaptureAccount account{};
  };

  void set_view(Stream& stream, const ViewChanges::Set& set);
  /// Resolves each view against a migrated world's types, and drops the views that no longer fit.
  void rebind_views();
  /// Any thread may call it.
  void schedule_capture();
  void forget_ended();
  /// The streams that are due a frame, and can have one now.
  std::vector<Stream*> ready_streams();
  void capture_due();
  void deliver(Stream& stream, FrameCapture::PendingFrame& pending);

  const Settings& settings_;
  const StateMachine& state_;
  Metrics& metrics_;
  Host host_;
  Duration period_;
  FrameCapture capture_;
  std::map<const Call*, Stream> streams_;
  std::uint64_t last_instance_ = 0;
};

}  // namespace orrery::server
