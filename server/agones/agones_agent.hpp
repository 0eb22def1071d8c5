#pragma once

#include <functional>
#include <memory>

#include "node/node.hpp"

namespace orrery::server {

/// Keeps Agones and a node up to date with each other, on a thread of its own. The node's tick
/// thread and journal must have stopped before it is destroyed.
class AgonesAgent {
 public:
  struct Services {
    /// Whether the daemon takes calls. It is called on the agent's thread.
    std::function<bool()> serving;
    /// Takes the URL at which players reach this world. The constructor calls it, and then the tick
    /// thread.
    std::function<void(std::string)> set_players_url;
    WireCodec codec;
  };

  /// The settings must have the sidecar's port. Make it before the tick thread starts.
  AgonesAgent(const Settings& settings, Node& node, Services services);
  ~AgonesAgent();

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace orrery::server
