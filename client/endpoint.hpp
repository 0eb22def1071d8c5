#pragma once

#include <optional>
#include <string>
#include <vector>

namespace orrery::client {

/// Holds a daemon's address and the access flags, as the user gave them. An empty string means that
/// the flag was not given.
struct Endpoint {
  /// HOST:PORT, or those of a cluster's members with commas between them.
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
  /// In a cluster, gives a request id to each write that has none, so that it can be sent again.
  bool adds_request_ids = false;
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

/// Splits the target at its commas. Throws `std::invalid_argument` if an item is empty.
std::vector<std::string> targets_of(const Endpoint& endpoint);

bool is_loopback(const std::string& address);

/// Throws `std::invalid_argument` if the token would leave this machine in plain text unasked.
void require_safe_for_token(const Endpoint& endpoint, const Credentials& credentials,
                            const std::string& address);

}  // namespace orrery::client
