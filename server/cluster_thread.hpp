#pragma once

#include <future>
#include <memory>

#include "base/executor.hpp"
#include "cluster/cluster_control.hpp"
#include "cluster/coordinator.hpp"
#include "cluster/rejoin.hpp"
#include "grpc/dialer.hpp"
#include "node/node.hpp"

namespace orrery::server {

class Member;

/// Runs a node's member of a cluster, on a thread of its own, with the real coordinator and
/// network. Any thread may use it.
class ClusterThread {
 public:
  /// `on_rejoin` is called when the node must be closed and opened anew. Throws
  /// `std::runtime_error` if a file is unusable.
  ClusterThread(const Settings& settings, Node& node, Disk& disk, const Rejoin& rejoin,
                std::function<void()> on_rejoin);
  /// The node's threads must have stopped.
  ~ClusterThread();

  /// Blocks until the directory is ready for `Node::open`. Throws if it never will be.
  void await_directory() { directory_ready_.get_future().get(); }
  void on_opened();
  /// Blocks until a leader has handed over, if it can.
  void leave();
  /// Stops the thread, and ends a wait for the directory.
  void halt();

  [[nodiscard]] ClusterControl& control();
  [[nodiscard]] bool in_sync() const;
  [[nodiscard]] bool leads() const;
  /// Is set once `on_rejoin` has been called.
  [[nodiscard]] std::optional<Rejoin> rejoin() const;

 private:
  void fail(const std::string& why);

  Node& node_;
  /// Declared first, since the coordinator and the dialer post to it until they are destroyed.
  Executor thread_{"orrery-cluster"};
  const std::unique_ptr<Coordinator> coordinator_;
  Dialer dialer_;
  std::promise<void> directory_ready_;
  bool directory_awaited_ = true;
  mutable std::mutex mutex_;
  std::optional<Rejoin> rejoin_;
  std::unique_ptr<Member> member_;
};

}  // namespace orrery::server
