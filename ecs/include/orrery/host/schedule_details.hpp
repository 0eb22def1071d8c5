// What a host's tools show of a schedule, beyond App::schedule. It is for use between ticks.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace orrery {
class App;
}

namespace orrery::host {

/// Why a system waits for an earlier one.
struct Dependency {
  /// The values equal those in the wire protocol.
  enum class Cause : std::uint8_t { data_flow = 1, explicit_order, whole_world, load_order };

  std::string system;
  Cause cause;
  /// For data flow, a type that the earlier system writes and this one reads.
  std::string type;
};

struct SystemDetails {
  std::vector<Dependency> dependencies;
  /// The events that a handler has refused since it was loaded. An image does not hold these two.
  std::uint64_t refusals = 0;
  std::string last_refusal;
};

/// Returns an entry for each of App::schedule, in its order.
[[nodiscard]] std::vector<SystemDetails> schedule_details(const App& app);

}  // namespace orrery::host
