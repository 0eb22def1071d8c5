#pragma once

#include <functional>
#include <string>

#include "base/status.hpp"

namespace orrery::server {

/// Holds a cluster's record, as one linearizable value. No call waits: each calls `done` once, on
/// any thread, within a few seconds, and never after the coordinator is destroyed.
class Coordinator {
 public:
  struct Stored {
    /// It differs after every write. It is empty while nothing is stored under the cluster's name.
    std::string version;
    /// Empty if there is no record.
    std::string value;
  };
  /// The second argument is valid only if the status is OK.
  using Done = std::function<void(const Status&, const Stored&)>;

  virtual ~Coordinator() = default;

  virtual void read(Done done) = 0;
  /// Stores the value if the version is still `stored.version`, and is ABORTED if it is not. After
  /// any other error the write may have landed, or may yet land.
  virtual void compare_and_set(Stored stored, Done done) = 0;
  /// A leader calls it each time that it sees its own record. It points the platform's routing, if
  /// there is any, at this daemon.
  virtual void route_to_self() {}
};

}  // namespace orrery::server
