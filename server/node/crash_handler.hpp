// Ends the process when it cannot go on, and says why. The causes are a fatal signal, `exit` in
// game code, an exception that nothing catches, memory that runs out while the world is changing,
// and a tick that stays stuck.
#pragma once

#include <array>
#include <chrono>

#include "base/executor.hpp"
#include "node/node.hpp"

namespace orrery::server {

/// Call it once, before any plugin is loaded.
void install_crash_handler();

/// Whether an allocation that fails on the calling thread now must end the process, and not throw.
[[nodiscard]] bool is_lack_of_memory_fatal(const Node* node);

/// Gives the calling thread a stack on which to report an overflow of its own, and lets the
/// watchdog find it. Every thread that runs game code must call it.
void watch_this_thread();

/// While it exists, a crash is also recorded in the node's data directory, and a tick, a write
/// or a parser that takes longer than `limit` counts as a crash.
class CrashWatch {
 public:
  CrashWatch(Node& node, std::chrono::seconds limit);
  ~CrashWatch();

 private:
  struct Watched {
    const Activity& activity;
    bool is_parser;
    std::uint64_t command = 0;
    /// It is counted in checks, so that time for which the whole process was stopped is left out.
    std::chrono::milliseconds command_time{};
  };

  void check(Watched& watched) const;

  const std::chrono::seconds limit_;
  std::array<Watched, 2> watched_;
  Executor watchdog_{"orrery-watchdog"};
};

}  // namespace orrery::server
