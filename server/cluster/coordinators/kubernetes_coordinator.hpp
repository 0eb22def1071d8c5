#pragma once

#include <optional>

#include "base/settings.hpp"
#include "cluster/coordinators/service_router.hpp"

namespace orrery::server {

/// Keeps the record, which must be UTF-8, in an annotation of a Lease. The version is the Lease's
/// `resourceVersion`.
class KubernetesCoordinator final : public Coordinator {
 public:
  /// `service` is the Service to point at the leader, or is empty.
  KubernetesCoordinator(const ClusterUrl& url, const std::string& service);

  void read(Done done) override;
  void compare_and_set(Stored stored, Done done) override;
  void route_to_self() override;

 private:
  [[nodiscard]] nlohmann::json lease_with(const Stored& stored) const;

  KubernetesApi api_;
  KubernetesObject lease_;
  std::optional<ServiceRouter> router_;
  HttpThread thread_;
};

}  // namespace orrery::server
