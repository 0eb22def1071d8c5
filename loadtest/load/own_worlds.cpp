#include "load/own_worlds.hpp"

#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

namespace orrery::load {
namespace {

/// Keeps the system from giving a loopback port to anybody else. The socket never listens, so a
/// daemon that is told of the port can still bind it.
class ReservedPort {
 public:
  ReservedPort() : socket_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
    bound_.sin_family = AF_INET;
    bound_.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    auto* address = reinterpret_cast<sockaddr*>(&bound_);
    socklen_t size = sizeof bound_;
    const int on = 1;
    if (setsockopt(socket_, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) != 0 ||
        bind(socket_, address, size) != 0 || getsockname(socket_, address, &size) != 0) {
      close(socket_);
      throw std::runtime_error("cannot reserve a port on loopback");
    }
  }
  ReservedPort(const ReservedPort&) = delete;
  ReservedPort& operator=(const ReservedPort&) = delete;
  ~ReservedPort() { close(socket_); }

  [[nodiscard]] std::string address() const {
    return "127.0.0.1:" + std::to_string(ntohs(bound_.sin_port));
  }

 private:
  int socket_;
  sockaddr_in bound_{};
};

}  // namespace

OwnWorlds::OwnWorlds(const client::Arguments& environment, const client::Arguments& flags) {
  const auto start = [&](const std::string& name, client::Arguments own) {
    own.insert(own.end(), {"--world-name", name, "--data-dir", data_.path() / name});
    return std::make_unique<OwnDaemon>(environment, client::operator+(own, flags));
  };
  // The first daemon needs the address of the second before that has started.
  const ReservedPort port;
  first_ = start("first", {"--worlds", "second=" + port.address()});
  second_ = start("second", {"--worlds", "first=" + first_->address(), "--listen", port.address()});
}

}  // namespace orrery::load
