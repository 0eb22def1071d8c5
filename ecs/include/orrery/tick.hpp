#pragma once

#include <cstdint>
#include <string_view>

namespace orrery {

/// The time of a tick. A system takes it as `const Tick&`.
struct Tick {
  /// The number of the running tick, counted from 1. Between ticks it is the number of the last
  /// tick, and before the first it is 0.
  std::uint64_t number = 0;
  /// The length of a tick in seconds. It never varies.
  float dt = 0;
  /// The simulated time at the end of this tick, in seconds.
  double time = 0;
  /// The real time at which this tick began, in seconds since 1970. It goes on while no tick runs,
  /// and never goes back. A daemon journals it, so a replay sees the same.
  double wall_time = 0;
};

/// The stages in which systems run. The three start-up phases run once for each plugin, and the
/// rest in every tick. Journalled checksums depend on their numbers.
enum class Phase : std::uint8_t {
  pre_startup,
  startup,
  post_startup,
  handlers,  ///< Timers and inputs go to the handlers of App::on. No system runs here.
  pre_update,
  fixed_update,
  update,
  post_update,
  late_update,
  pre_render,
};

[[nodiscard]] std::string_view to_string(Phase phase);

}  // namespace orrery
