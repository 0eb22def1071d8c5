#pragma once

#include <orrery/v1/cluster.pb.h>

#include "base/link.hpp"

namespace orrery::server {

/// What the control plane needs of a cluster's member. Any thread may use it. No call waits, and
/// callbacks come on any thread.
class ClusterControl {
 public:
  using Described = std::function<void(const v1::GetClusterResponse&)>;
  using SwitchedOver = std::function<void(const Status&, const v1::SwitchoverResponse&)>;

  virtual ~ClusterControl() = default;

  virtual void describe(Described done) = 0;
  /// `to` is a standby's address, or empty for any that is in sync.
  virtual void switchover(std::string to, SwitchedOver done) = 0;
  /// Takes the leader's end of a standby's link.
  [[nodiscard]] virtual Link::Listener accept(std::shared_ptr<Link> link) = 0;
};

}  // namespace orrery::server
