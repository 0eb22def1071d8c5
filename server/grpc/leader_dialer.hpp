#pragma once

#include <memory>
#include <string>

#include "base/link.hpp"
#include "base/settings.hpp"

namespace orrery::server {

/// Makes a standby's links to its leader. Listeners are called on a thread of the dialer's, and
/// never from within `dial` or a link's methods.
class LeaderDialer {
 public:
  /// Throws `std::runtime_error` if a file cannot be used.
  explicit LeaderDialer(const Settings& settings);
  /// Closes every link, and waits until its listener has been told.
  ~LeaderDialer();

  /// A `Dial`. Each call reads the files again, and makes a new connection. Any thread may call it.
  std::shared_ptr<Link> dial(const std::string& address, Link::Listener listener);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace orrery::server
