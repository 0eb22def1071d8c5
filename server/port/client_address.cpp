#include "port/client_address.hpp"

#include <absl/strings/ascii.h>
#include <arpa/inet.h>
#include <sys/socket.h>

#include <algorithm>
#include <cstring>

namespace orrery::server {
namespace {

constexpr std::array<unsigned char, 12> v4_prefix{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xFF, 0xFF};

}  // namespace

ClientAddress ClientAddress::from_v4(const void* bytes) {
  ClientAddress address;
  std::ranges::copy(v4_prefix, address.bytes_.begin());
  std::memcpy(&address.bytes_[v4_prefix.size()], bytes, sizeof(in_addr));
  return address;
}

std::optional<ClientAddress> ClientAddress::of_peer(int socket) {
  union {
    sockaddr any;
    sockaddr_in v4;
    sockaddr_in6 v6;
  } peer{.v6 = {}};
  socklen_t size = sizeof peer;
  if (getpeername(socket, &peer.any, &size) != 0) return std::nullopt;
  if (peer.any.sa_family == AF_INET) return from_v4(&peer.v4.sin_addr);
  ClientAddress address;
  std::memcpy(address.bytes_.data(), &peer.v6.sin6_addr, address.bytes_.size());
  return address;
}

std::optional<ClientAddress> ClientAddress::forwarded_for(std::string_view header) {
  std::string entry(header.substr(header.rfind(',') + 1));
  absl::StripAsciiWhitespace(&entry);
  // Some proxies add the client's port.
  if (entry.starts_with('[')) {
    entry = entry.substr(1, entry.find(']') - 1);
  } else if (std::ranges::count(entry, ':') == 1) {
    entry.resize(entry.find(':'));
  }
  if (in_addr v4{}; inet_pton(AF_INET, entry.c_str(), &v4) == 1) return from_v4(&v4);
  ClientAddress address;
  if (inet_pton(AF_INET6, entry.c_str(), address.bytes_.data()) != 1) return std::nullopt;
  return address;
}

bool ClientAddress::is_v4() const {
  return std::equal(v4_prefix.begin(), v4_prefix.end(), bytes_.begin());
}

std::string ClientAddress::text() const {
  std::array<char, INET6_ADDRSTRLEN> text{};
  return is_v4() ? inet_ntop(AF_INET, &bytes_[v4_prefix.size()], text.data(), text.size())
                 : inet_ntop(AF_INET6, bytes_.data(), text.data(), text.size());
}

bool ClientAddress::is_loopback() const {
  return is_v4() ? bytes_[v4_prefix.size()] == 127
                 : std::ranges::equal(bytes_, in6addr_loopback.s6_addr);
}

ClientAddress ClientAddress::network() const {
  ClientAddress network = *this;
  if (!is_v4()) std::fill(network.bytes_.begin() + 8, network.bytes_.end(), 0);
  return network;
}

}  // namespace orrery::server
