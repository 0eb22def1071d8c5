#pragma once

#include <grpc/grpc.h>
#include <grpc/grpc_security.h>
#include <grpcpp/security/server_credentials.h>

#include "grpc/access_control.hpp"

namespace orrery::server {

/// Serves each new connection with AccessControl's latest certificates. gRPC's own file watcher
/// would swap in a file that is half written or wrong, and then fail every handshake.
class TlsCredentials final : public grpc::ServerCredentials {
 public:
  /// `access` and this object must outlive the server.
  explicit TlsCredentials(const AccessControl& access) : access_(access) {}

  void SetAuthMetadataProcessor(const std::shared_ptr<grpc::AuthMetadataProcessor>&) override {}

 private:
  int AddPortToServer(const std::string& address, grpc_server* server) override {
    const bool mutual = !access_.certificates()->client_authorities.path.empty();
    grpc_server_credentials* credentials = grpc_ssl_server_credentials_create_with_options(
        grpc_ssl_server_credentials_create_options_using_config_fetcher(
            mutual ? GRPC_SSL_REQUEST_AND_REQUIRE_CLIENT_CERTIFICATE_AND_VERIFY
                   : GRPC_SSL_DONT_REQUEST_CLIENT_CERTIFICATE,
            fetch, this));
    const int port = grpc_server_add_http2_port(server, address.c_str(), credentials);
    grpc_server_credentials_release(credentials);
    return port;
  }

  /// gRPC calls it before each handshake, under a lock of its own.
  static grpc_ssl_certificate_config_reload_status fetch(void* state,
                                                         grpc_ssl_server_certificate_config** out) {
    auto& self = *static_cast<TlsCredentials*>(state);
    const std::shared_ptr<const Certificates> latest = self.access_.certificates();
    if (std::exchange(self.served_, latest) == latest) {
      return GRPC_SSL_CERTIFICATE_CONFIG_RELOAD_UNCHANGED;
    }
    const grpc_ssl_pem_key_cert_pair pair{latest->key.text.c_str(), latest->chain.text.c_str()};
    // gRPC aborts without authorities, even where it asks for no certificate and so uses none.
    const SecretFile& authorities =
        latest->client_authorities.path.empty() ? latest->chain : latest->client_authorities;
    *out = grpc_ssl_server_certificate_config_create(authorities.text.c_str(), &pair, 1);
    return GRPC_SSL_CERTIFICATE_CONFIG_RELOAD_NEW;
  }

  const AccessControl& access_;
  std::shared_ptr<const Certificates> served_;
};

}  // namespace orrery::server
