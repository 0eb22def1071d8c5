#include "cluster/coordinators/service_router.hpp"

#include "base/log.hpp"

namespace orrery::server {

ServiceRouter::ServiceRouter(const KubernetesApi& api, const std::string& service)
    : api_(api),
      service_{.resource = "services", .name = service},
      thread_("service-router", api.tls_files()) {}

void ServiceRouter::route_to_self() {
  const Time now = std::chrono::steady_clock::now();
  if (now < next_check_.load() || checking_.exchange(true)) return;
  next_check_ = now + std::chrono::seconds(2);
  thread_.post(
      [this](HttpClient& client) {
        update_selector(client);
        return Coordinator::Stored{};
      },
      [this](const Status& status, const Coordinator::Stored&) {
        report(status);
        checking_ = false;
      });
}

void ServiceRouter::update_selector(HttpClient& client) const {
  HttpResponse response = api_.call(client, KubernetesApi::Verb::get, service_);
  if (response.text_at("/spec/selector/statefulset.kubernetes.io~1pod-name") == api_.pod_name()) {
    return;
  }
  if (response.status == 200) {
    nlohmann::json patch;
    // With the version, a patch that is held up cannot undo a later leader's.
    patch["metadata"]["resourceVersion"] = response.text_at("/metadata/resourceVersion");
    patch["spec"]["selector"]["statefulset.kubernetes.io/pod-name"] = api_.pod_name();
    response = api_.call(client, KubernetesApi::Verb::patch, service_, patch);
  }
  if (response.status != 200) throw StatusError(Code::unavailable, response.summary);
  log::write(log::Level::info, "pointed the Service at this pod",
             {{"service", service_.name}, {"pod", api_.pod_name()}});
}

void ServiceRouter::report(const Status& status) {
  if (!status.ok() && status.message != last_failure_) {
    log::write(log::Level::warn, "cannot point the Service at this pod",
               {{"service", service_.name}, {"error", status.message}});
  }
  last_failure_ = status.message;
}

}  // namespace orrery::server
