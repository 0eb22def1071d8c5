#include "cluster/coordinators/etcd_coordinator.hpp"

#include <absl/strings/escaping.h>
#include <absl/strings/str_join.h>
#include <fmt/core.h>

#include <set>

namespace orrery::server {
namespace {

std::string explain_etcd_failure(const HttpResponse& response, bool uses_tls) {
  if (response.status == 200 || response.status == 404) {
    return "this is not the JSON gateway of etcd 3.4 or later";
  }
  if (uses_tls || !response.hung_up) return response.summary;
  return response.summary + " (if it serves TLS, give --cluster-etcd-ca)";
}

}  // namespace

EtcdCoordinator::EtcdCoordinator(const ClusterUrl& url, const HttpTlsFiles& tls,
                                 std::chrono::milliseconds timeout)
    : scheme_(tls.ca.empty() ? "http" : "https"),
      endpoints_(url.endpoints),
      timeout_(timeout),
      key_(absl::Base64Escape("/orrery/" + url.name)),
      thread_("coordinator", tls) {}

HttpResponse EtcdCoordinator::call(HttpClient& client, std::string_view method,
                                   const nlohmann::json& body) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::milliseconds(2500);
  // The second header has a server that has lost its quorum say so, where it would otherwise wait.
  HttpRequest request{
      .method = "POST",
      .headers = {"Content-Type: application/json", "Grpc-Metadata-Hasleader: true"},
      .body = body.dump(),
      .timeout = timeout_};
  std::set<std::string> failures;
  int sends = 0;
  for (std::size_t tried = 0; tried < endpoints_.size(); ++tried) {
    request.url = fmt::format("{}://{}/v3/kv/{}", scheme_, endpoints_[current_], method);
    HttpResponse response = client.send(request);
    sends += response.sends;
    // Any other server's 200 must not pass for a key that does not exist.
    if (response.status == 200 && !response.text_at("/header/revision").empty()) {
      response.sends = sends;
      return response;
    }
    failures.insert(fmt::format("etcd at {}://{}: {}", scheme_, endpoints_[current_],
                                explain_etcd_failure(response, scheme_ == "https")));
    current_ = (current_ + 1) % endpoints_.size();
    if (std::chrono::steady_clock::now() > deadline) break;
  }
  throw StatusError(Code::unavailable, absl::StrJoin(failures, "; "));
}

void EtcdCoordinator::read(Done done) {
  const auto range = [this](HttpClient& client) {
    // A range is linearizable unless it asks to be serializable.
    const HttpResponse response = call(client, "range", {{"key", key_}});
    Stored stored{.version = response.text_at("/kvs/0/mod_revision")};
    if (!absl::Base64Unescape(response.text_at("/kvs/0/value"), &stored.value)) {
      throw StatusError(Code::unavailable, "etcd sent a value that is not base64");
    }
    return stored;
  };
  thread_.post(range, std::move(done));
}

void EtcdCoordinator::compare_and_set(Stored stored, Done done) {
  const auto transact = [this, stored = std::move(stored)](HttpClient& client) {
    nlohmann::json body;
    // A key that does not exist has revision 0.
    body["compare"][0] = {{"key", key_},
                          {"target", "MOD"},
                          {"result", "EQUAL"},
                          {"mod_revision", stored.version.empty() ? "0" : stored.version}};
    body["success"][0]["request_put"] = {{"key", key_},
                                         {"value", absl::Base64Escape(stored.value)}};
    const HttpResponse response = call(client, "txn", body);
    if (!response.json.value("succeeded", false)) throw_version_conflict(response.sends);
    return Stored{response.text_at("/header/revision"), stored.value};
  };
  thread_.post(transact, std::move(done));
}

}  // namespace orrery::server
