#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace orrery::server {

/// An IP address and a port to listen on. Port 0 lets the system choose.
struct Address {
  /// An IPv4 or IPv6 address in its canonical spelling, with no brackets; or "*" for every
  /// address of both families.
  std::string host;
  std::uint16_t port = 0;

  /// Reads HOST:PORT. Throws `std::runtime_error`.
  static Address parse(std::string_view text);

  [[nodiscard]] std::string text() const;
  [[nodiscard]] bool is_loopback() const;
  /// Where a client on this machine reaches a server that listens here.
  [[nodiscard]] Address as_target() const;
};

}  // namespace orrery::server
