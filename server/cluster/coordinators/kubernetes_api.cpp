#include "cluster/coordinators/kubernetes_api.hpp"

#include <absl/strings/ascii.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "base/status.hpp"
#include "base/text.hpp"

namespace orrery::server {
namespace {

std::string variable_or(const char* name, const std::string& fallback) {
  const char* value = secure_getenv(name);
  return value == nullptr || *value == 0 ? fallback : value;
}

std::string api_server_url() {
  const std::string host = variable_or("KUBERNETES_SERVICE_HOST", "");
  if (host.empty()) {
    throw std::runtime_error(
        "--cluster kubernetes:// works only in a pod: KUBERNETES_SERVICE_HOST is not set");
  }
  const bool is_v6 = host.find(':') != std::string::npos;
  return fmt::format("https://{}:{}", is_v6 ? "[" + host + "]" : host,
                     variable_or("KUBERNETES_SERVICE_PORT", "443"));
}

std::string host_name() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  const std::string full = name.data();
  return full.substr(0, full.find('.'));
}

struct VerbSpelling {
  const char* rbac;
  const char* method;
  const char* content_type;
};

VerbSpelling spelling_of(KubernetesApi::Verb verb) {
  if (verb == KubernetesApi::Verb::get) return {"get", "GET", "application/json"};
  if (verb == KubernetesApi::Verb::create) return {"create", "POST", "application/json"};
  return {"patch", "PATCH", "application/merge-patch+json"};
}

}  // namespace

KubernetesApi::KubernetesApi(std::string kubernetes_namespace)
    : namespace_(std::move(kubernetes_namespace)),
      server_(api_server_url()),
      account_(variable_or("KUBERNETES_SERVICE_ACCOUNT_DIR",
                           "/var/run/secrets/kubernetes.io/serviceaccount")),
      pod_name_(variable_or("POD_NAME", host_name())) {
  try {
    std::ignore = read_token();
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(
        fmt::format("{}; the pod needs automountServiceAccountToken: true", error.what()));
  }
}

std::string KubernetesApi::read_token() const {
  const std::filesystem::path path = account_ / "token";
  std::string token = read_text_file(path, "service account's token");
  absl::StripAsciiWhitespace(&token);
  if (token.empty() || !std::ranges::all_of(token, absl::ascii_isgraph)) {
    throw std::runtime_error(fmt::format("{} does not hold one token", path.string()));
  }
  return token;
}

HttpResponse KubernetesApi::call(HttpClient& client, Verb verb, const KubernetesObject& object,
                                 const nlohmann::json& body) const {
  const VerbSpelling spelling = spelling_of(verb);
  // The token is read for each call, because the kubelet replaces it before it expires.
  HttpResponse response = client.send(
      {.method = spelling.method,
       .url = fmt::format("{}/{}/v1/namespaces/{}/{}{}", server_,
                          object.group.empty() ? "api" : "apis/" + object.group, namespace_,
                          object.resource, verb == Verb::create ? "" : "/" + object.name),
       .headers = {"Authorization: Bearer " + read_token(),
                   fmt::format("Content-Type: {}", spelling.content_type)},
       .body = body.is_null() ? "" : body.dump(),
       .timeout = std::chrono::seconds(2)});

  const bool succeeded =
      response.status / 100 == 2 && !response.text_at("/metadata/resourceVersion").empty();
  // A missing namespace is a 404 too, and so is a proxy's own error.
  const bool is_missing =
      response.status == 404 && response.text_at("/details/kind") == object.resource;
  if (succeeded || is_missing || response.status == 409) return response;

  const std::string failure = fmt::format("Kubernetes at {}: {}", server_, response.summary);
  if (response.status == 401) {
    throw StatusError(Code::unauthenticated, fmt::format("{}; it does not accept the token in {}",
                                                         failure, account_.string()));
  }
  if (response.status == 403) {
    throw StatusError(
        Code::permission_denied,
        fmt::format("{}; the pod's service account needs a Role in the namespace {} "
                    "with the verb {} on {} for {}",
                    failure, namespace_, spelling.rbac, object.resource, object.name));
  }
  throw StatusError(Code::unavailable, failure);
}

}  // namespace orrery::server
