#pragma once

#include <cstdint>
#include <memory>

#include "base/secret_file.hpp"

struct ssl_ctx_st;

namespace orrery::server {

/// The server's TLS files, in PEM format.
struct Certificates {
  SecretFile chain;
  SecretFile key;
  /// If given, every client must show a certificate that one of these has signed.
  SecretFile client_authorities;

  friend bool operator==(const Certificates&, const Certificates&) = default;
};

struct TlsContext {
  /// Holds the chain and the key, but not the clients' authorities.
  std::shared_ptr<ssl_ctx_st> openssl;
  /// When handshakes will start to fail by expiry.
  std::int64_t expiry_unix_seconds = 0;
};

/// Throws `std::runtime_error`, with the path and the line, for what would fail every handshake.
TlsContext make_tls_context(const Certificates& certificates);

/// Throws `std::runtime_error` unless the chain's first certificate is for the host of that
/// HOST:PORT.
void require_certificate_for(const SecretFile& chain, std::string_view address);

}  // namespace orrery::server
