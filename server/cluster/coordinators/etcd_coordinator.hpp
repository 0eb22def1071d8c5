#pragma once

#include "base/settings.hpp"
#include "cluster/coordinators/http_thread.hpp"

namespace orrery::server {

/// Keeps the record in the key /orrery/NAME, through etcd's JSON gateway. The version is the key's
/// `mod_revision`.
class EtcdCoordinator final : public Coordinator {
 public:
  /// `timeout` is how long one endpoint has to answer.
  EtcdCoordinator(const ClusterUrl& url, const HttpTlsFiles& tls,
                  std::chrono::milliseconds timeout);

  void read(Done done) override;
  void compare_and_set(Stored stored, Done done) override;

 private:
  /// Tries the endpoints in turn, from the one that answered last. Throws if none answers.
  HttpResponse call(HttpClient& client, std::string_view method, const nlohmann::json& body);

  std::string scheme_;
  std::vector<std::string> endpoints_;
  std::chrono::milliseconds timeout_;
  std::size_t current_ = 0;
  /// In base64, as the gateway takes all bytes.
  std::string key_;
  HttpThread thread_;
};

}  // namespace orrery::server
