#include "views/frame_throttle.hpp"

#include <algorithm>
#include <utility>

namespace orrery::server {
namespace {

/// What all streams may owe together, so that one slow capture costs nobody a frame. The tick loop
/// can catch up on this much.
constexpr Duration max_debt = std::chrono::milliseconds(100);

}  // namespace

// Calls keep their quarter of the period, and encoders need CPU time too. Ticks that fill the
// period still leave a little, so that no stream starves.
Duration capture_allowance(Duration period, Duration tick_cost) {
  return std::clamp(period * 3 / 4 - tick_cost, period / 16, period / 2);
}

void repay(std::vector<CaptureAccount*> accounts, Duration allowance) {
  std::ranges::sort(accounts, {}, &CaptureAccount::debt);
  auto left = std::ssize(accounts);
  for (CaptureAccount* account : accounts) {
    const Duration paid = std::min(account->debt, allowance / left--);
    account->debt -= paid;
    allowance -= paid;
  }
}

void admit(std::span<CaptureAccount* const> due, std::size_t streams, Duration period) {
  std::vector<CaptureAccount*> costly;
  // Only ticks repay, so between rare ticks the frames that answer requests draw on the allowance.
  const Duration credit = std::max(max_debt, period / 2);
  Duration left = period;
  for (CaptureAccount* account : due) {
    ++account->times_held_back;
    if (account->debt > credit / static_cast<std::int64_t>(streams)) continue;
    if (account->last_cost > period / std::ssize(due)) {
      costly.push_back(account);
    } else {
      account->times_held_back = 0;
      left -= account->last_cost;
    }
  }
  // The one that has waited longest always goes.
  std::ranges::sort(costly, std::greater(), &CaptureAccount::times_held_back);
  for (CaptureAccount* account : costly) {
    if (account != costly.front() && account->last_cost > left) continue;
    account->times_held_back = 0;
    left -= account->last_cost;
  }
}

}  // namespace orrery::server
