#include "base/listener.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <pthread.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include <climits>
#include <memory>
#include <system_error>

#include "base/clock.hpp"
#include "base/log.hpp"

namespace orrery::server {
namespace {

struct PortNames {
  const char* service;
  const char* flag;
};

PortNames names_of(Port port) {
  constexpr std::array<PortNames, 5> names{{{"grpc", "--listen"},
                                            {"health", "--health-listen"},
                                            {"metrics", "--metrics-listen"},
                                            {"players", "--players-listen"},
                                            {"grpc", "--listen"}}};
  return names.at(static_cast<std::size_t>(port));
}

/// Returns the limit that is then in force.
int raise_open_file_limit() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  const rlimit raised{limit.rlim_max, limit.rlim_max};
  if (setrlimit(RLIMIT_NOFILE, &raised) == 0) limit = raised;
  return static_cast<int>(std::min<rlim_t>(limit.rlim_cur, INT_MAX));
}

void set_socket_option(int socket, int level, int name, int value) {
  setsockopt(socket, level, name, &value, sizeof value);
}

/// Returns a listening socket, or -1 with `errno` set.
int listen_on(const std::string& host, std::uint16_t port, bool ipv6_only) {
  const addrinfo hints{.ai_flags = AI_NUMERICHOST, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (getaddrinfo(host.c_str(), std::to_string(port).c_str(), &hints, &found) != 0) {
    errno = EADDRNOTAVAIL;
    return -1;
  }
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owner(found, freeaddrinfo);
  const int listening = socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (listening < 0) return -1;
  set_socket_option(listening, SOL_SOCKET, SO_REUSEADDR, 1);
  if (found->ai_family == AF_INET6) {
    set_socket_option(listening, IPPROTO_IPV6, IPV6_V6ONLY, ipv6_only ? 1 : 0);
  }
  // The kernel cuts the backlog down to the most that it allows.
  if (bind(listening, found->ai_addr, found->ai_addrlen) == 0 && listen(listening, INT_MAX) == 0) {
    return listening;
  }
  const int error = errno;
  close(listening);
  errno = error;
  return -1;
}

int listen_on(const Address& address) {
  if (address.host != "*") return listen_on(address.host, address.port, address.host == "::");
  const int both = listen_on("::", address.port, false);
  return both < 0 && errno == EAFNOSUPPORT ? listen_on("0.0.0.0", address.port, false) : both;
}

std::uint16_t bound_port(int socket) {
  // The port is at the same offset in the addresses of both families.
  sockaddr_in6 address{};
  socklen_t size = sizeof address;
  getsockname(socket, reinterpret_cast<sockaddr*>(&address), &size);
  return ntohs(address.sin6_port);
}

}  // namespace

Listener::Listener(Address address, Port port, Metrics& metrics)
    : address_(std::move(address)),
      port_(port),
      share_(share_of(port)),
      refused_(metrics.connections_refused.with({names_of(port).service})),
      socket_(listen_on(address_)) {
  if (socket_ < 0) {
    const std::string why = std::generic_category().message(errno);
    throw std::runtime_error(
        fmt::format("cannot listen on {} ({}): {}", address_.text(), names_of(port).flag, why));
  }
  address_.port = bound_port(socket_);
}

Listener::~Listener() {
  stop();
  close(socket_);
}

// A share is a range of numbers, because gRPC does not say when it closes a connection, and the
// kernel knows which numbers are free. A file gets the lowest free number, so the lowest are left.
Listener::Share Listener::share_of(Port port) {
  const int limit = raise_open_file_limit();
  const int sixteenth = std::min(limit / 16, 1024);
  const int files_end = 4 * sixteenth;
  const int metrics_end = files_end + std::min(sixteenth, 64);
  const int health_end = metrics_end + sixteenth;
  const int grpc_end = health_end + std::min((limit - health_end) / 4, 16'384);
  if (port == Port::metrics) return {files_end, metrics_end};
  if (port == Port::health) return {metrics_end, health_end};
  if (port == Port::players) return {grpc_end, limit};
  return {health_end, port == Port::grpc ? limit : grpc_end};
}

void Listener::start(Serve serve) {
  thread_ = std::thread([this, serve = std::move(serve)] { accept_until_stopped(serve); });
  pthread_setname_np(thread_.native_handle(), "orrery-accept");
}

void Listener::stop() {
  stopping_ = true;
  // On Linux this ends the listening, and wakes the thread that waits in `accept4`.
  shutdown(socket_, SHUT_RDWR);
  if (thread_.joinable()) thread_.join();
}

void Listener::accept_until_stopped(const Serve& serve) {
  Time next_warning;
  while (!stopping_) {
    const int accepted = accept4(socket_, nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (accepted < 0) {
      // A lack of descriptors or memory passes, and connections wait in the backlog until it does.
      if (!stopping_) std::this_thread::sleep_for(std::chrono::milliseconds(10));
      continue;
    }
    if (const int connection = move_to_share(accepted); connection >= 0) {
      set_socket_option(connection, IPPROTO_TCP, TCP_NODELAY, 1);
      serve(connection);
      continue;
    }
    ++refused_;
    if (Time::clock::now() < next_warning) continue;
    next_warning = Time::clock::now() + std::chrono::seconds(10);
    log::write(log::Level::warn,
               "refusing connections: the port has used its share of the limit on open files",
               {{"service", names_of(port_).service},
                {"connections", std::to_string(share_.end - share_.begin)}});
  }
}

int Listener::move_to_share(int connection) const {
  const int moved = fcntl(connection, F_DUPFD_CLOEXEC, share_.begin);
  close(connection);
  if (moved < share_.end) return moved;
  close(moved);
  return -1;
}

}  // namespace orrery::server
