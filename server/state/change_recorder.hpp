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
  /// Restricts relation changes to this target. The null entity matches any target.
  Entity target;
  bool values = false;

  [[nodiscard]] bool wants_values(const Topic& topic) const {
    return topic.type != nullptr && (values || topic.on == Trigger::On::event);
  }
};

/// Records the changes that Observe streams subscribe to, once however many streams share a topic.
/// Recording continues for `linger` after the last stream leaves, so that it can resume. Other
/// topics have no observer, and cost nothing.
class ChangeRecorder {
 public:
  /// `present` is the world's stamp, and must outlive this.
  ChangeRecorder(World& world, const Stamp& present, std::chrono::seconds linger, Clock clock)
      : world_(world), present_(present), linger_(linger), clock_(std::move(clock)) {}

  /// Carries `earlier`'s subscriptions over to the world that replaces its own in a migration.
  ChangeRecorder(const ChangeRecorder& earlier, World& world);

  void add(const ObserveFilter& filter);
  void remove(const ObserveFilter& filter);
  /// Stops recording the topics that have had no stream for longer than `linger`.
  void expire();
  /// Throws OUT_OF_RANGE unless every topic of the filter has been recorded since that revision.
  void require_recorded(const ObserveFilter& filter, std::uint64_t revision) const;

  /// Returns the changes since the last call, with the present stamp.
  ChangeSet take() { return {present_, std::exchange(changes_, {}), std::exchange(lost_, {})}; }

 private:
  struct Usage {
    /// The revision since which recording has been continuous.
    std::uint64_t since = 0;
    std::size_t streams = 0;
    Time last_used;
  };

  struct TopicState {
    /// Empty if a migration removed the topic's type.
    std::optional<Subscription> subscription;
    Usage rows;
    std::optional<Usage> values;
  };

  void subscribe(const Topic& topic, TopicState& state);
  void record(const Notification& notification, bool values);

  World& world_;
  const Stamp& present_;
  std::chrono::seconds linger_;
  Clock clock_;
  std::map<Topic, TopicState> topics_;
  std::vector<ChangeRun> changes_;
  std::vector<Topic> lost_;
};

}  // namespace orrery::server
