#pragma once

#include <memory>
#include <string>

#include "base/link.hpp"
#include "grpc/dialer_options.hpp"

namespace orrery::server {

/// Makes links to other daemons: a standby's to its leader, or a world's to other worlds. Listeners
/// are called on a thread of the dialer's, and never from within `dial` or a link's methods.
class Dialer {
 public:
  /// Throws `std::runtime_error` if a file cannot be used.
  explicit Dialer(DialerOptions options);
  /// Closes every link, and waits until its listener has been told.
  ~Dialer();

  /// A `Dial`. Any thread may call it, and it does not block. For each call, the dialer's thread
  /// reads the files again, resolves the name again, and makes a new connection.
  std::shared_ptr<Link> dial(const std::string& address, Link::Listener listener);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace orrery::server
