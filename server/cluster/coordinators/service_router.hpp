#pragma once

#include <atomic>

#include "base/clock.hpp"
#include "cluster/coordinators/http_thread.hpp"
#include "cluster/coordinators/kubernetes_api.hpp"

namespace orrery::server {

/// Points a Service's selector at this pod. It has its own thread and connection, so that it never
/// delays a call on the Lease.
class ServiceRouter {
 public:
  ServiceRouter(const KubernetesApi& api, const std::string& service);

  /// Checks the selector, unless it did a moment ago. The checks repeat because a deposed leader's
  /// patch may land late, and because applying the manifests may reset the selector.
  void route_to_self();
  /// Has the next `route_to_self` check at once.
  void expire() { next_check_ = Time{}; }

 private:
  void update_selector(HttpClient& client) const;
  void report(const Status& status);

  const KubernetesApi& api_;
  KubernetesObject service_;
  std::atomic<Time> next_check_{Time{}};
  std::atomic<bool> checking_ = false;
  std::string last_failure_;
  HttpThread thread_;
};

}  // namespace orrery::server
