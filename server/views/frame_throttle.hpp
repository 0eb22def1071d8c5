// Shares out the tick thread's time for capturing frames. A stream owes the time that its frames
// took, each tick pays some of that off, and a stream that owes too much gets no frame. So frames
// take a bounded share of the time, and only the streams that cost the most go without.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/clock.hpp"

namespace orrery::server {

/// What one stream's frames have cost.
struct CaptureAccount {
  Duration debt{};
  Duration last_cost{};
  /// How many times in a row the stream's frame was due, and was held back.
  std::uint64_t times_held_back = 0;

  void charge(Duration cost) {
    debt += cost;
    last_cost = cost;
  }
};

/// The time for frames in a period whose tick took `tick_cost`.
Duration capture_allowance(Duration period, Duration tick_cost);

/// Splits the allowance equally, and passes on what an account does not need to the others.
void repay(std::vector<CaptureAccount*> accounts, Duration allowance);

/// Decides which of the due streams get a frame now, out of `streams` in all, and sets their
/// `times_held_back` to 0. Their frames take about a period at most, unless one alone takes longer.
void admit(std::span<CaptureAccount* const> due, std::size_t streams, Duration period);

}  // namespace orrery::server
