#pragma once

#include <cstdint>
#include <string>

namespace orrery::server {

/// The path and the contents of a certificate, key or tokens file.
struct SecretFile {
  std::string path;
  std::string text;

  friend bool operator==(const SecretFile&, const SecretFile&) = default;
};

/// The server's TLS files, in PEM format.
struct Certificates {
  SecretFile chain;
  SecretFile key;
  /// If given, every client must show a certificate that one of these has signed.
  SecretFile client_authorities;

  friend bool operator==(const Certificates&, const Certificates&) = default;
};

/// Returns when handshakes will start to fail by expiry, in Unix time. Throws `std::runtime_error`,
/// with the path and the line, for what gRPC would accept and then fail every handshake with.
std::int64_t check_certificates(const Certificates& certificates);

}  // namespace orrery::server
