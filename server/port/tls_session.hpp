#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/pem.hpp"

namespace orrery::server {

/// The server's side of one TLS connection. It does no I/O: what is to be sent is appended to
/// `wire`.
class TlsSession {
 public:
  explicit TlsSession(SSL_CTX& context);

  /// Takes bytes that have come from the client.
  void receive(std::string_view bytes);
  /// Decrypts, and answers the handshake on the way. Returns the size, which is 0 if more must be
  /// received first, or nothing if the session has ended or failed.
  std::optional<std::size_t> read(std::span<char> plain, std::string& wire);
  void write(std::string_view plain, std::string& wire);
  void shut_down(std::string& wire);
  [[nodiscard]] bool is_established() const;

 private:
  void take_output(std::string& wire);

  Owned<SSL> ssl_;
};

}  // namespace orrery::server
