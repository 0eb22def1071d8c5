#pragma once

#include <optional>
#include <string>

namespace orrery::client {

/// Holds a daemon's address and the access flags, as the user gave them. An empty string means that
/// the flag was not given.
struct Endpoint {
  std::string target = "127.0.0.1:7460";
  std::string token_file;
  /// Setting any `tls_*` member also turns TLS on. Without `tls_ca`, the system's certificate
  /// authorities are trusted.
  bool tls = false;
  std::string tls_ca;
  std::string tls_cert;
  std::string tls_key;
  std::string tls_server_name;
  /// Allows a token to leave this machine in plain text.
  bool insecure = false;
};

/// Holds the token, certificates and key that were read from an endpoint's files.
struct Credentials {
  struct Tls {
    std::string root_certificates;
    std::string certificate_chain;
    std::string key;
  };

  std::string token;
  std::optional<Tls> tls;
};

/// Reads the endpoint's files. Throws `std::invalid_argument`, which names the flag and the file.
Credentials read_credentials(const Endpoint& endpoint);

}  // namespace orrery::client
