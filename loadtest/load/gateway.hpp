#pragma once

#include <mutex>
#include <optional>
#include <vector>

#include "load/stream_reader.hpp"
#include "load/target.hpp"
#include "load/view_copy.hpp"

namespace orrery::load {

/// One Watch stream with a view around each of its players, and a copy of each view.
class Gateway {
 public:
  struct Arrival {
    std::uint64_t tick;
    Clock::time_point time;
  };

  struct Traffic {
    /// Of whole frames.
    std::vector<Arrival> arrivals;
    std::uint64_t bytes = 0;
  };

  /// It reads nothing until `start_reading`.
  Gateway(const Target& target, std::vector<std::uint64_t> players, double radius,
          std::uint32_t every_ticks);

  [[nodiscard]] const std::vector<std::uint64_t>& players() const { return players_; }
  /// Does nothing if it reads already.
  void start_reading();
  /// Throws what ended the stream, if something has.
  void check() const;
  /// What has come since the last call.
  Traffic take_traffic();

  /// Waits until the copies are of that revision, at which the world must be paused.
  void catch_up(std::uint64_t revision);
  [[nodiscard]] std::uint64_t entities_held();
  [[nodiscard]] std::uint64_t mismatches(const Atlas& truth);

 private:
  void record(const v1::WatchResponse& response);

  std::vector<std::uint64_t> players_;
  double radius_;
  client::Client client_;

  std::mutex mutex_;
  std::vector<ViewCopy> copies_;
  /// 0 in the middle of a frame.
  std::uint64_t revision_ = 0;
  Traffic traffic_;

  client::StreamPtr<v1::WatchResponse> unread_;
  std::optional<StreamReader<v1::WatchResponse>> reader_;
};

}  // namespace orrery::load
