#include "cluster/coordinators/make_coordinator.hpp"

#include "cluster/coordinators/etcd_coordinator.hpp"
#include "cluster/coordinators/kubernetes_coordinator.hpp"

namespace orrery::server {

std::unique_ptr<Coordinator> make_coordinator(const ClusterSettings& settings) {
  if (!settings.url) throw std::logic_error("a daemon that runs alone has no coordinator");
  if (settings.url->scheme == ClusterUrl::Scheme::kubernetes) {
    return std::make_unique<KubernetesCoordinator>(*settings.url, settings.kubernetes_service);
  }
  return std::make_unique<EtcdCoordinator>(
      *settings.url, HttpTlsFiles{settings.etcd_ca, settings.etcd_cert, settings.etcd_key});
}

}  // namespace orrery::server
