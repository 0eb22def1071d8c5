#include "cluster/coordinators/make_coordinator.hpp"

#include <algorithm>

#include "cluster/coordinators/etcd_coordinator.hpp"
#include "cluster/coordinators/kubernetes_coordinator.hpp"

namespace orrery::server {

std::unique_ptr<Coordinator> make_coordinator(const ClusterSettings& settings) {
  if (!settings.url) throw std::logic_error("a daemon that runs alone has no coordinator");
  if (settings.url->scheme == ClusterUrl::Scheme::kubernetes) {
    return std::make_unique<KubernetesCoordinator>(*settings.url, settings.kubernetes_service);
  }
  // A cluster that is given more time has a slower network, where a handshake takes longer too.
  const std::chrono::duration<double> timeout(std::clamp(settings.timeout_seconds / 2, 1.0, 3.0));
  return std::make_unique<EtcdCoordinator>(
      *settings.url, HttpTlsFiles{settings.etcd_ca, settings.etcd_cert, settings.etcd_key},
      std::chrono::duration_cast<std::chrono::milliseconds>(timeout));
}

}  // namespace orrery::server
