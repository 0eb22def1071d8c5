#pragma once

#include <filesystem>

#include "http/http_client.hpp"

namespace orrery::server {

/// One object of the API, such as a Lease.
struct KubernetesObject {
  /// Empty for the core group.
  std::string group;
  /// The plural, as RBAC spells it.
  std::string resource;
  std::string name;
};

/// One namespace of the API server, as this pod's service account sees it. It is immutable, so
/// threads may share it.
class KubernetesApi {
 public:
  enum class Verb { get, create, patch };

  /// Reads the pod's environment. Throws `std::runtime_error` outside a pod.
  explicit KubernetesApi(std::string kubernetes_namespace);

  [[nodiscard]] HttpTlsFiles tls_files() const { return {.ca = account_ / "ca.crt"}; }
  [[nodiscard]] const std::string& pod_name() const { return pod_name_; }

  /// A patch is a JSON merge patch. Returns a success, a conflict (409), or the news that the
  /// object does not exist (404). Throws `StatusError` for anything else.
  HttpResponse call(HttpClient& client, Verb verb, const KubernetesObject& object,
                    const nlohmann::json& body = {}) const;

 private:
  [[nodiscard]] std::string read_token() const;

  std::string namespace_;
  std::string server_;
  std::filesystem::path account_;
  std::string pod_name_;
};

}  // namespace orrery::server
