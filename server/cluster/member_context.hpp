#pragma once

#include <memory>

#include "cluster/shared_record.hpp"
#include "node/node.hpp"

namespace orrery::server {

/// What the parts of a member share. Only the cluster thread may use it, except where noted.
struct MemberContext {
  Node& node;
  Replication& replication;
  const ClusterSettings& settings;
  /// Any thread may call it. It drops the task once the member has ended.
  Threads::Post post;
  /// The time that this process has been running. A freeze does not count, so that a member which
  /// wakes up does not take the others for silent.
  Time now{};

  [[nodiscard]] Duration timeout() const {
    return std::chrono::round<Duration>(std::chrono::duration<double>(settings.timeout_seconds));
  }

  /// Returns a function for any thread, which calls `action(*owner, arguments...)` on the cluster
  /// thread if the owner still exists by then.
  template <class Owner, class Action>
  [[nodiscard]] auto bind(std::weak_ptr<Owner> owner, Action action) const {
    return [post = post, owner = std::move(owner), action](auto... arguments) {
      post([owner, action, ... arguments = std::move(arguments)]() mutable {
        if (const auto alive = owner.lock()) std::invoke(action, *alive, std::move(arguments)...);
      });
    };
  }
};

}  // namespace orrery::server
