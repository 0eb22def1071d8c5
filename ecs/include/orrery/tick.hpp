#pragma once

#include <cstdint>
#include <string_view>

namespace orrery {

/// Simulated time. A system takes it as `const Tick&`.
struct Tick {
  /// The tick that is running, counted from 1. Between ticks, the last one; before the first, 0.
  std::uint64_t number = 0;
  /// Seconds a tick. It never varies.
  float dt = 0;
  /// Seconds at the end of this tick.
  double time = 0;
};

/// The first three run once for each plugin, and the rest in every tick.
enum class Phase : std::uint8_t {
  pre_startup,
  startup,
  post_startup,
  pre_update,
  fixed_update,
  update,
  post_update,
  late_update,
  pre_render,
};

[[nodiscard]] std::string_view to_string(Phase phase);

}  // namespace orrery
