#pragma once

#include <cstdint>
#include <map>
#include <string>

namespace orrery::server {

/// What the daemon needs of the GameServer, which is Agones's record of this pod.
struct GameServer {
  struct Counter {
    std::int64_t count = 0;
    std::int64_t capacity = 0;
  };

  std::string name;
  std::string uid;
  std::map<std::string, std::string> labels{};
  std::map<std::string, std::string> annotations{};
  std::string state{};
  /// Where players reach the pod. Agones leaves these empty and 0 until the pod has a node.
  std::string address{};
  std::int64_t port = 0;
  std::map<std::string, Counter> counters{};

  /// Whether it has yet to be Ready. From any other state, a call of Ready would offer a server
  /// that is in use to the next allocation.
  [[nodiscard]] bool is_starting() const {
    return state == "PortAllocation" || state == "Creating" || state == "Starting" ||
           state == "Scheduled";
  }

  /// Tells one allocation from the next. It is empty unless the server is allocated.
  [[nodiscard]] std::string allocation() const {
    if (state != "Allocated") return "";
    const auto time = annotations.find("agones.dev/last-allocated");
    return time == annotations.end() || time->second.empty() ? "unknown" : time->second;
  }
};

}  // namespace orrery::server
