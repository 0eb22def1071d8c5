#pragma once

#include <array>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>

#include "load/stream_reader.hpp"
#include "load/traders_world.hpp"

namespace orrery::load {

/// Times the hand-offs of one trader. It has a tag that no other has, so a stream of each world can
/// report its arrivals alone, and does so once they are on disk.
class TimedTrader {
 public:
  /// The trader is in `worlds[home]`. The worlds must outlive this object.
  TimedTrader(const std::array<Target, 2>& targets, const std::array<TradersWorld, 2>& worlds,
              std::size_t home, const TradersWorld::Trader& trader);

  /// Sends it to the other world, and returns how long that took, with any refusals on the way.
  Milliseconds travel();

 private:
  struct Sighting {
    std::size_t world = 0;
    Clock::time_point time{};
  };

  void record(std::size_t world, const v1::ObserveResponse& response);
  Sighting await_sighting();

  const std::array<TradersWorld, 2>& worlds_;
  std::string name_;
  /// The index of the world that it is in.
  std::size_t world_;

  std::mutex mutex_;
  std::condition_variable sighted_;
  std::optional<Sighting> unread_;

  std::deque<client::Client> stream_clients_;
  // This member is last, so that its threads are joined before the other members are destroyed.
  std::deque<StreamReader<v1::ObserveResponse>> readers_;
};

}  // namespace orrery::load
