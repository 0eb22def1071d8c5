#pragma once

#include <functional>

#include "base/threads.hpp"
#include "state/state_machine.hpp"

namespace orrery::server {

/// Reads and parses the assets of a running world on the background thread, so that neither a disk
/// nor a slow parser holds up a tick. Only the tick thread may use it, except where noted.
class AssetLoader {
 public:
  using Ready = std::function<void(const Write&)>;

  AssetLoader(const Settings& settings, const StateMachine& state, const Threads& threads)
      : settings_(settings), state_(state), threads_(threads) {}

  /// Parses a PushAsset, and calls `ready` on the tick thread with a write that has the values or
  /// the error. If the world has migrated meanwhile, that write has neither. Throws if the asset is
  /// unknown, or too many pushes wait.
  void parse_push(const Write& write, Ready ready);

  /// Gives a game that has not started its assets, for a world that holds `stored`. Returns a line
  /// for each file that goes unused. Only the background thread may call it.
  std::vector<std::string> load(Game& game, const Assets& stored);

  /// Says whether a parser is running. Any thread may ask.
  [[nodiscard]] const Activity& activity() const { return activity_; }

 private:
  struct Push;

  /// Runs on the background thread.
  void parse(Push& push);
  void finish(const Push& push);

  const Settings& settings_;
  const StateMachine& state_;
  const Threads& threads_;
  Activity activity_;
  std::size_t waiting_pushes_ = 0;
};

}  // namespace orrery::server
