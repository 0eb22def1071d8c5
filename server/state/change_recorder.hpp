#pragma once

#include <map>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "base/clock.hpp"
#include "state/change_set.hpp"

namespace orrery {
class World;
}

namespace orrery::server {

/// What one Observe stream asks for.
struct ObserveFilter {
  std::set<Topic> topics;
  /// Narrows relations. Nobody means any.
  Entity target;
  bool values = false;

  [[nodiscard]] bool wants_values(const Topic& topic) const {
    return topic.type != nullptr && (values || topic.on == Trigger::On::event);
  }
};

/// Copies what happens in the world, once however many streams want it, and for a while after the
/// last has gone, so that it can resume. Any other topic has no observer, and so costs nothing.
class ChangeRecorder {
 public:
  /// `present` is the world's stamp, and must outlive this.
  ChangeRecorder(World& world, const Stamp& present, std::chrono::seconds linger, Clock clock)
      : world_(world), present_(present), linger_(linger), clock_(std::move(clock)) {}

  /// Goes on in a world that `earlier`'s was migrated to.
  ChangeRecorder(const ChangeRecorder& earlier, World& world);

  void add(const ObserveFilter& filter);
  void remove(const ObserveFilter& filter);
  /// Stops recording what no stream has wanted for long enough.
  void expire();
  /// Throws OUT_OF_RANGE unless all of the interest has been recorded since that revision.
  void require_recorded(const ObserveFilter& filter, std::uint64_t revision) const;

  /// What has happened since the last call, with the present stamp.
  ChangeSet take() { return {present_, std::exchange(changes_, {}), std::exchange(lost_, {})}; }

 private:
  struct Need {
    /// The revision after which it has been met without a break.
    std::uint64_t since = 0;
    std::size_t streams = 0;
    Time last_wanted;
  };

  struct Demand {
    /// None if its type is gone.
    std::optional<Subscription> subscription;
    Need rows;
    std::optional<Need> values;
  };

  void subscribe(const Topic& topic, Demand& demand);
  void record(const Notification& notification, bool values);

  World& world_;
  const Stamp& present_;
  std::chrono::seconds linger_;
  Clock clock_;
  std::map<Topic, Demand> demands_;
  std::vector<ChangeRun> changes_;
  std::vector<Topic> lost_;
};

}  // namespace orrery::server
