#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

namespace orrery::server {

/// A client's IP address.
class ClientAddress {
 public:
  /// Returns nothing if the connection has been reset already.
  static std::optional<ClientAddress> of_peer(int socket);
  /// The last entry of an X-Forwarded-For header, which is the only one that the proxy vouches for.
  static std::optional<ClientAddress> forwarded_for(std::string_view header);

  [[nodiscard]] std::string text() const;
  [[nodiscard]] bool is_loopback() const;
  /// What limits count by: an IPv4 address, or an IPv6 address's /64, all of which one host may
  /// use.
  [[nodiscard]] ClientAddress network() const;

  friend auto operator<=>(const ClientAddress&, const ClientAddress&) = default;

 private:
  static ClientAddress from_v4(const void* bytes);
  [[nodiscard]] bool is_v4() const;

  /// An IPv4 address is mapped into IPv6, as a socket for both families reports it.
  std::array<unsigned char, 16> bytes_{};
};

}  // namespace orrery::server
