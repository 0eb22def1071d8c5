#pragma once

#include <mutex>
#include <vector>

#include "client/connection.hpp"

namespace orrery::client {

/// The daemons that a client knows of, and the one that its calls go to. It is thread-safe.
class Members {
 public:
  /// What a client's calls have shown so far.
  struct Route {
    /// Whether the client was given several daemons, or has been sent to a leader.
    bool in_cluster = false;
    /// The member that answered the last call, and when. It is null after a failure in a cluster.
    ConnectionPtr current;
    Deadline answered_at;
    /// The member that has the client's last write, or null. A standby may lag behind it.
    ConnectionPtr has_writes;
  };

  /// Throws `std::invalid_argument` if the endpoint cannot be used.
  explicit Members(const Endpoint& endpoint);
  /// Knows only the daemon that `origin` was told of. Throws as `redirect` does.
  Members(const Members& origin, const std::string& address);

  [[nodiscard]] Route route() const;
  /// Returns every member, in the order in which to try them.
  [[nodiscard]] std::vector<ConnectionPtr> all() const;

  void on_answer(const ConnectionPtr& member, bool has_writes);
  /// The member is tried last from now on.
  void on_failure(const ConnectionPtr& member);
  /// The member does not lead, and named `leader`, which may be empty. Throws
  /// `std::invalid_argument`, saying why, if it is not safe to go there.
  void redirect(const ConnectionPtr& member, const std::string& leader);

 private:
  [[nodiscard]] ConnectionPtr connect_to_leader(const std::string& address) const;

  const Endpoint endpoint_;
  const Credentials credentials_;

  mutable std::mutex mutex_;
  std::vector<ConnectionPtr> members_;
  /// The members that the endpoint does not list, oldest first.
  std::vector<ConnectionPtr> learned_;
  Route route_;
};

}  // namespace orrery::client
