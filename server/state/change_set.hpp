#pragma once

#include <orrery/observer.hpp>
#include <vector>

#include "base/status.hpp"
#include "state/rows.hpp"
#include "state/stamp.hpp"

namespace orrery::server {

/// One kind of change that a client can observe, such as the addition of one component.
struct Topic {
  Trigger::On on;
  /// Null for spawns and despawns.
  const Type* type = nullptr;

  /// Topics compare by the type's name, which a migration keeps. Spawns sort first, then adds.
  [[nodiscard]] std::pair<Trigger::On, std::string_view> key() const {
    return {on, type == nullptr ? std::string_view() : type->name()};
  }
  friend bool operator==(const Topic& a, const Topic& b) { return a.key() == b.key(); }
  friend bool operator<(const Topic& a, const Topic& b) { return a.key() < b.key(); }
};

/// The same change to a run of rows.
struct ChangeRun {
  Topic topic;
  Cause cause = Cause::none;
  Rows rows;
};

/// The changes of one revision, in the topics that some client observes.
struct ChangeSet {
  Stamp stamp;
  std::vector<ChangeRun> changes;
  /// The topics whose type did not survive a migration.
  std::vector<Topic> lost;

  [[nodiscard]] bool empty() const { return changes.empty() && lost.empty(); }
};

/// The error for a client that asks for changes which are no longer in the history.
inline StatusError history_gone(const std::string& cause) {
  return {Code::out_of_range, cause + "; observe again with include_existing"};
}

}  // namespace orrery::server
