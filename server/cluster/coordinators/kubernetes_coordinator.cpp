#include "cluster/coordinators/kubernetes_coordinator.hpp"

namespace orrery::server {
namespace {

Coordinator::Stored stored_in(const HttpResponse& lease) {
  return {lease.text_at("/metadata/resourceVersion"),
          lease.text_at("/metadata/annotations/orrery~1record")};
}

}  // namespace

KubernetesCoordinator::KubernetesCoordinator(const ClusterUrl& url, const std::string& service)
    : api_(url.kubernetes_namespace),
      lease_{.group = "coordination.k8s.io", .resource = "leases", .name = url.name},
      thread_("coordinator", api_.tls_files()) {
  if (!service.empty()) router_.emplace(api_, service);
}

void KubernetesCoordinator::read(Done done) {
  const auto get = [this](HttpClient& client) {
    // A get that names no version is linearizable.
    const HttpResponse response = api_.call(client, KubernetesApi::Verb::get, lease_);
    if (response.status == 404) return Stored{};
    if (response.status != 200) throw StatusError(Code::unavailable, response.summary);
    return stored_in(response);
  };
  thread_.post(get, std::move(done));
}

nlohmann::json KubernetesCoordinator::lease_with(const Stored& stored) const {
  nlohmann::json lease{{"apiVersion", "coordination.k8s.io/v1"}, {"kind", "Lease"}};
  nlohmann::json& metadata = lease["metadata"];
  metadata["name"] = lease_.name;
  if (!stored.version.empty()) metadata["resourceVersion"] = stored.version;
  metadata["annotations"]["orrery/record"] = stored.value;
  // Kubernetes keeps the version if a write changes nothing, so each write changes this.
  metadata["annotations"]["orrery/previous-version"] = stored.version;
  lease["spec"]["holderIdentity"] = api_.pod_name();
  return lease;
}

void KubernetesCoordinator::compare_and_set(Stored stored, Done done) {
  const auto write = [this, stored = std::move(stored)](HttpClient& client) {
    // A patch leaves alone the labels and annotations that others gave the Lease.
    const auto verb =
        stored.version.empty() ? KubernetesApi::Verb::create : KubernetesApi::Verb::patch;
    const HttpResponse response = api_.call(client, verb, lease_, lease_with(stored));
    if (response.status == 404 || response.status == 409) throw_version_conflict(response.sends);
    if (router_) router_->expire();
    return stored_in(response);
  };
  thread_.post(write, std::move(done));
}

void KubernetesCoordinator::route_to_self() {
  if (router_) router_->route_to_self();
}

}  // namespace orrery::server
