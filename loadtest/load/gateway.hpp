#pragma once

#include <mutex>
#include <optional>
#include <vector>

#include "load/stream_reader.hpp"
#include "load/target.hpp"
#include "load/view_copy.hpp"

namespace orrery::load {

/// Acts as one game gateway: it opens a Watch stream with a view around each of its players, and
/// keeps a copy of each view.
class Gateway {
 public:
  /// Records when the frame of a tick arrived.
  struct Arrival {
    std::uint64_t tick;
    Clock::time_point time;
  };

  struct Traffic {
    /// A frame that comes in parts is recorded once, when its last part arrives.
    std::vector<Arrival> arrivals;
    std::uint64_t bytes = 0;
  };

  /// The gateway reads nothing until `start_reading` is called.
  Gateway(const Target& target, std::vector<std::uint64_t> players, double radius,
          std::uint32_t every_ticks);

  [[nodiscard]] const std::vector<std::uint64_t>& players() const { return players_; }
  /// Does nothing if the gateway is already reading.
  void start_reading();
  /// Rethrows the error that ended the stream, if there was one.
  void check() const;
  /// Returns the traffic since the previous call.
  Traffic take_traffic();

  /// Waits until the copies reflect `revision`. The world must be paused at that revision.
  void catch_up(std::uint64_t revision);
  [[nodiscard]] std::uint64_t entities_held();
  [[nodiscard]] std::uint64_t mismatches(const PositionIndex& expected);

 private:
  void record(const v1::WatchResponse& response);

  std::vector<std::uint64_t> players_;
  double radius_;
  client::Client client_;

  std::mutex mutex_;
  std::vector<ViewCopy> copies_;
  /// The revision that the copies reflect, or 0 while a frame is only partly applied.
  std::uint64_t revision_ = 0;
  Traffic traffic_;

  client::StreamPtr<v1::WatchResponse> unread_stream_;
  std::optional<StreamReader<v1::WatchResponse>> reader_;
};

}  // namespace orrery::load
