#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace orrery::load {

struct ChurnOptions {
  /// Spawns a second, and as many despawns.
  std::uint32_t rate = 20'000;
  std::uint32_t batch = 200;
  std::uint32_t streams = 4;
  std::string bundle = "Character";
};

struct Options {
  /// Empty to start a daemon, with `daemon_flags`.
  std::string target;
  std::vector<std::string> daemon_flags;
  std::uint32_t seconds = 30;
  ChurnOptions churn;
  bool timing_gates = true;
};

}  // namespace orrery::load
