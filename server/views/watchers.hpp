#pragma once

#include <map>
#include <memory>

#include "base/call.hpp"
#include "base/metrics.hpp"
#include "base/threads.hpp"
#include "state/record.hpp"
#include "views/frame_capture.hpp"
#include "views/frame_queue.hpp"

namespace orrery::server {

/// The views of every Watch stream, and when each stream is owed a frame. All frames that are due
/// together are captured together. It is for the tick thread.
class Watchers {
 public:
  struct Host {
    Threads::Post tick_thread;
    std::function<bool()> paused;
    /// Is called when some queue has gained a frame.
    std::function<void()> on_frames;
  };

  Watchers(const Settings& settings, const StateMachine& state, Budget& responses, Metrics& metrics,
           Host host);

  /// Applies a stream's request. After its first, returns the queue that its frames will come by.
  std::shared_ptr<FrameQueue> apply(const CallPtr& call, const ViewChanges& changes);

  /// Notes which streams are now owed a frame.
  void on_commit(const Record& record);
  /// No tick will send a paused world's frames, so this owes one to each stream that is behind.
  void catch_up_if_paused();
  void capture_due();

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
  /// Resolves each view against a migrated world's types, and drops the views that no longer fit.
  void rebind_views();
  /// Any thread may call it.
  void schedule_capture();
  void forget_ended();
  void deliver(Stream& stream, FrameCapture::PendingFrame& pending);

  const Settings& settings_;
  const StateMachine& state_;
  Metrics& metrics_;
  Host host_;
  FrameCapture capture_;
  std::map<const Call*, Stream> streams_;
  std::uint64_t lineages_ = 0;
};

}  // namespace orrery::server
