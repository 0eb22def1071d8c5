#pragma once

#include <map>
#include <set>
#include <utility>
#include <vector>

#include "simulation/change_log.hpp"

namespace orrery {
class World;
}

namespace orrery::server {

/// What one Observe stream asks for.
struct Interest {
  std::set<Topic> topics;
  /// Narrows relations. Nobody means any.
  Entity target;
  bool values = false;

  [[nodiscard]] bool wants_values(const Topic& topic) const {
    return topic.type != nullptr && (values || topic.on == Trigger::On::event);
  }
};

/// Copies what happens in the world, once however many streams want it. A topic that no stream
/// wants has no observer, and so costs nothing.
class Recorder {
 public:
  explicit Recorder(World& world) : world_(world) {}

  void add(const Interest& interest);
  void remove(const Interest& interest);

  /// The changes since the last call.
  std::vector<ChangeRun> take() { return std::exchange(changes_, {}); }

 private:
  struct Demand {
    Subscription subscription{};
    std::size_t streams = 0;
    std::size_t streams_with_values = 0;
  };

  void record(const Notification& notification, bool values);

  World& world_;
  std::map<Topic, Demand> demands_;
  std::vector<ChangeRun> changes_;
};

}  // namespace orrery::server
