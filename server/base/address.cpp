#include "base/address.hpp"

#include <arpa/inet.h>
#include <fmt/core.h>
#include <sys/socket.h>

#include <array>
#include <charconv>
#include <orrery/host/quote.hpp>
#include <stdexcept>

namespace orrery::server {

Address Address::parse(std::string_view text) {
  const auto refuse = [&](std::string_view why) {
    return std::runtime_error(fmt::format("{} is not HOST:PORT: {}", host::quote(text), why));
  };
  const std::size_t colon = text.rfind(':');
  if (colon == std::string_view::npos) throw refuse("write it as in 127.0.0.1:7460");

  Address address;
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data() + colon + 1, end, address.port);
  if (error != std::errc() || stop != end) throw refuse("the port must be from 0 to 65535");

  // Names are not resolved: a name with two addresses could be bound on one and taken on the other.
  std::string host(text.substr(0, colon));
  if (host == "*") return {host, address.port};
  if (host == "localhost") host = "127.0.0.1";
  const int family = host.starts_with('[') && host.ends_with(']') ? AF_INET6 : AF_INET;
  if (family == AF_INET6) host = host.substr(1, host.size() - 2);
  in6_addr binary{};
  if (inet_pton(family, host.c_str(), &binary) != 1) {
    throw refuse("the host must be localhost, * or an IP address, such as 0.0.0.0 or [::1]");
  }
  std::array<char, INET6_ADDRSTRLEN> canonical{};
  address.host = inet_ntop(family, &binary, canonical.data(), canonical.size());
  return address;
}

std::string Address::text() const {
  const bool is_v6 = host.find(':') != std::string::npos;
  return is_v6 ? fmt::format("[{}]:{}", host, port) : fmt::format("{}:{}", host, port);
}

bool Address::is_loopback() const { return host.starts_with("127.") || host == "::1"; }

Address Address::as_target() const {
  if (host == "0.0.0.0" || host == "*") return {"127.0.0.1", port};
  if (host == "::") return {"::1", port};
  return *this;
}

}  // namespace orrery::server
