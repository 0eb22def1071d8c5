#include "load/web_socket.hpp"

#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <stdexcept>
#include <system_error>

namespace orrery::load {
namespace {

constexpr std::uint8_t final_bit = 0x80;
constexpr std::uint8_t mask_bit = 0x80;
constexpr std::size_t longest_short_payload = 125;

// The key and the mask guard against caching proxies. Loopback has none, so both are fixed, and the
// key is the RFC's own example.
constexpr std::string_view upgrade_key = "dGhlIHNhbXBsZSBub25jZQ==";
constexpr std::string_view upgrade_answer = "s3pPLMBiTxaQ9kYGzzhZRbK+xOo=";
constexpr std::string_view payload_mask = "mask";

std::size_t big_endian(std::string_view bytes) {
  std::size_t number = 0;
  for (const char byte : bytes) number = (number << 8) | static_cast<std::uint8_t>(byte);
  return number;
}

int connect_to_loopback(std::uint16_t port) {
  const int descriptor = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (descriptor < 0) throw std::system_error(errno, std::system_category(), "a player's socket");
  const int on = 1;
  setsockopt(descriptor, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  const sockaddr_in address{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}, {}};
  if (connect(descriptor, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0) {
    return descriptor;
  }
  const int cause = errno;
  close(descriptor);
  throw std::system_error(cause, std::system_category(), "connecting a player");
}

}  // namespace

WebSocket::WebSocket(std::uint16_t port, std::string_view subprotocol, std::string greeting)
    : descriptor_(connect_to_loopback(port)), greeting_(std::move(greeting)) {
  write("GET / HTTP/1.1\r\nHost: 127.0.0.1:" + std::to_string(port) +
        "\r\nUpgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Version: 13" +
        "\r\nSec-WebSocket-Key: " + std::string(upgrade_key) +
        "\r\nSec-WebSocket-Protocol: " + std::string(subprotocol) + "\r\n\r\n");
}

WebSocket::~WebSocket() { close(descriptor_); }

void WebSocket::send(std::string_view message) const { write_frame(Opcode::binary, message); }

std::size_t WebSocket::receive(const std::function<void(std::string_view)>& on_message) {
  std::array<char, 16'384> buffer;
  const ssize_t size = recv(descriptor_, buffer.data(), buffer.size(), MSG_DONTWAIT);
  if (size < 0 && errno == EAGAIN) return 0;
  if (size <= 0) throw std::runtime_error("the daemon cut a player's connection");

  std::string_view bytes(buffer.data(), size);
  if (!unread_.empty()) bytes = unread_.append(bytes);
  while (const std::size_t used = upgraded_ ? read_frame(bytes, on_message) : read_upgrade(bytes)) {
    bytes.remove_prefix(used);
  }
  unread_ = std::string(bytes);
  return size;
}

void WebSocket::write(std::string_view bytes) const {
  // A failure is not reported here: `receive` finds the end too, and has the server's reason.
  ::send(descriptor_, bytes.data(), bytes.size(), MSG_NOSIGNAL);
}

void WebSocket::write_frame(Opcode opcode, std::string_view payload) const {
  if (payload.size() > longest_short_payload) throw std::length_error("a message is too long");
  std::string frame{static_cast<char>(final_bit | static_cast<std::uint8_t>(opcode)),
                    static_cast<char>(mask_bit | payload.size())};
  frame += payload_mask;
  for (std::size_t i = 0; i < payload.size(); ++i) {
    frame += static_cast<char>(payload[i] ^ payload_mask[i % payload_mask.size()]);
  }
  write(frame);
}

std::size_t WebSocket::read_upgrade(std::string_view bytes) {
  constexpr std::string_view blank_line = "\r\n\r\n";
  const std::size_t end = bytes.find(blank_line);
  if (end == std::string_view::npos) return 0;
  if (!bytes.starts_with("HTTP/1.1 101 ") || bytes.find(upgrade_answer) > end) {
    throw std::runtime_error("the daemon refused a player: " + std::string(bytes));
  }
  upgraded_ = true;
  send(greeting_);
  return end + blank_line.size();
}

std::size_t WebSocket::read_frame(std::string_view bytes,
                                  const std::function<void(std::string_view)>& on_message) {
  if (bytes.size() < 2) return 0;
  const auto first = static_cast<std::uint8_t>(bytes[0]);
  const std::size_t short_size = big_endian(bytes.substr(1, 1));
  const std::size_t size_bytes = short_size == 126 ? 2 : short_size == 127 ? 8 : 0;
  const std::size_t header = 2 + size_bytes;
  const std::size_t size = size_bytes == 0 ? short_size : big_endian(bytes.substr(2, size_bytes));
  if (bytes.size() < header || bytes.size() - header < size) return 0;
  const std::string_view payload = bytes.substr(header, size);

  const auto opcode = static_cast<Opcode>(first & 0x0F);
  if (opcode == Opcode::close) {
    throw std::runtime_error("the daemon closed a player's connection with the code " +
                             std::to_string(big_endian(payload.substr(0, 2))) + ": " +
                             std::string(payload.substr(std::min<std::size_t>(size, 2))));
  }
  if (opcode == Opcode::ping) {
    write_frame(Opcode::pong, payload);
  } else if (opcode != Opcode::binary && opcode != Opcode::continuation) {
    throw std::runtime_error("the daemon sent a player a message that is not binary");
  } else if ((first & final_bit) == 0) {
    fragments_ += payload;
  } else {
    on_message(fragments_.empty() ? payload : fragments_.append(payload));
    fragments_.clear();
  }
  return header + size;
}

}  // namespace orrery::load
