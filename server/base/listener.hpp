#pragma once

#include <atomic>
#include <functional>
#include <thread>

#include "base/address.hpp"
#include "base/metrics.hpp"

namespace orrery::server {

/// The daemon's ports. While there is one for players, the gRPC port has a smaller share.
enum class Port { grpc, health, metrics, players, grpc_beside_players };

/// Accepts TCP connections on exactly one address, on a thread of its own. The process's limit on
/// open files is shared out among its files and its ports, and a connection that does not fit its
/// port's share is closed at once. So no flood takes descriptors from the journal or another port.
class Listener {
 public:
  /// Takes ownership of a connected socket, which is in non-blocking mode.
  using Serve = std::function<void(int socket)>;

  /// Raises the soft limit on open files to the hard one, and binds. Throws `std::runtime_error`,
  /// which names the port's flag.
  Listener(Address address, Port port, Metrics& metrics);
  ~Listener();

  /// The listening address, with the port that was actually bound.
  [[nodiscard]] const Address& address() const { return address_; }

  void start(Serve serve);
  /// Closes the port. `serve` is not called afterwards.
  void stop();

 private:
  /// The descriptor numbers from `begin` up to `end`.
  struct Share {
    int begin;
    int end;
  };

  static Share share_of(Port port);
  void accept_until_stopped(const Serve& serve);
  /// Moves the connection to a descriptor in the share, or closes it and returns -1.
  [[nodiscard]] int move_to_share(int connection) const;

  Address address_;
  Port port_;
  Share share_;
  Count& refused_;
  int socket_;
  std::atomic<bool> stopping_ = false;
  std::thread thread_;
};

}  // namespace orrery::server
