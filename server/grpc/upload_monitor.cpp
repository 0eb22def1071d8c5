#include "grpc/upload_monitor.hpp"

#include <absl/strings/str_replace.h>
#include <fmt/core.h>
#include <linux/tcp.h>
#include <netdb.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <utility>

namespace orrery::server {
namespace {

/// The estimate includes the connection's other traffic, so the limits get this margin.
constexpr std::uint64_t arrival_margin_bytes = 64 * mebibyte;
constexpr std::uint64_t max_anonymous_bytes = 8 * mebibyte;
/// The bytes of pings and window updates that one sample allows for.
constexpr std::uint64_t control_frame_bytes = mebibyte / 16;

/// Normalises a peer to "HOST:PORT", with no brackets and no IPv4-mapped prefix.
std::string plain_peer(std::string peer) {
  for (const char* noise : {"ipv4:", "ipv6:", "%5B", "%5D", "[", "]", "::ffff:"}) {
    absl::StrReplaceAll({{noise, ""}}, &peer);
  }
  return peer;
}

std::map<std::string, int> sockets_by_peer() {
  std::map<std::string, int> sockets;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd", ignored)) {
    const int socket = std::stoi(entry.path().filename());
    sockaddr_storage storage{};
    auto* const address = reinterpret_cast<sockaddr*>(&storage);
    socklen_t size = sizeof storage;
    std::array<char, NI_MAXHOST> host{};
    std::array<char, NI_MAXSERV> port{};
    if (getpeername(socket, address, &size) == 0 &&
        getnameinfo(address, size, host.data(), host.size(), port.data(), port.size(),
                    NI_NUMERICHOST | NI_NUMERICSERV) == 0) {
      sockets[plain_peer(fmt::format("{}:{}", host.data(), port.data()))] = socket;
    }
  }
  return sockets;
}

/// Returns 0 once the socket is closed.
std::uint64_t bytes_received(int socket) {
  tcp_info info{};
  socklen_t size = sizeof info;
  getsockopt(socket, IPPROTO_TCP, TCP_INFO, &info, &size);
  return info.tcpi_bytes_received;
}

}  // namespace

void UploadMonitor::measure(const Uploads& waiting) {
  for (auto& [peer, connection] : connections_) connection.calls = connection.first_requests = 0;
  for (const auto& [call, upload] : waiting) {
    Connection& connection = connections_[upload.peer];
    ++connection.calls;
    if (upload.stage != Stage::next_request) ++connection.first_requests;
  }
  std::erase_if(connections_, [](const auto& entry) { return entry.second.calls == 0; });

  std::map<std::string, int> sockets;
  for (auto& [peer, connection] : connections_) {
    if (connection.received == 0) {
      if (sockets.empty()) sockets = sockets_by_peer();
      connection.socket = sockets.emplace(plain_peer(peer), -1).first->second;
    }
    const std::uint64_t now = bytes_received(connection.socket);
    const std::uint64_t before = std::exchange(connection.received, now);
    connection.new_bytes = before == 0 || now < before ? 0 : now - before;
  }
}

std::uint64_t UploadMonitor::estimate(std::uint64_t call, const Upload& upload,
                                      std::uint64_t accounted) {
  const Connection& connection = connections_.at(upload.peer);
  std::uint64_t& bytes = bytes_by_call_[call];
  if (upload.stage != Stage::next_request)
    return bytes += connection.new_bytes / connection.first_requests;
  // A stream is always waiting, so it is charged only for bytes that nothing else explains.
  if (connection.first_requests == 0) bytes += connection.new_bytes;
  return bytes -= std::min(bytes, accounted + control_frame_bytes);
}

std::map<std::uint64_t, Status> UploadMonitor::sample(const Uploads& waiting,
                                                      std::uint64_t accounted) {
  measure(waiting);
  std::erase_if(bytes_by_call_, [&](const auto& entry) { return !waiting.contains(entry.first); });

  std::map<std::uint64_t, Status> errors;
  std::uint64_t held = 0;
  std::uint64_t held_anonymously = 0;
  for (const auto& [call, upload] : waiting) {
    const std::uint64_t bytes = estimate(call, upload, accounted);
    std::string why;
    if (upload.stage == Stage::anonymous) {
      held_anonymously += bytes;
      if (held_anonymously > max_anonymous_bytes)
        why = "the request is far larger than any of this method";
    } else if (bytes > limits_.request_bytes + arrival_margin_bytes) {
      why = fmt::format("the request is larger than the limit of {} bytes (limits.request_bytes)",
                        limits_.request_bytes);
    } else if (upload.stage == Stage::first_request) {
      if (held + bytes <= limits_.inbox_bytes + arrival_margin_bytes) {
        held += bytes;
      } else {
        why = fmt::format(
            "requests on their way hold more than the limit of {} bytes (limits.inbox_bytes)",
            limits_.inbox_bytes);
      }
    }
    if (!why.empty()) errors[call] = {Code::resource_exhausted, why};
  }
  return errors;
}

}  // namespace orrery::server
