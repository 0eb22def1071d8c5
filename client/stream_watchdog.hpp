#pragma once

#include <atomic>
#include <thread>

#include "client/members.hpp"

namespace orrery::client {

/// Cancels a stream whose member of a cluster has frozen. It does nothing for a single daemon.
class StreamWatchdog {
 public:
  /// `context` must outlive the watchdog.
  StreamWatchdog(std::shared_ptr<Members> members, ConnectionPtr member,
                 grpc::ClientContext& context);

  /// Says whether a read is waiting for a response.
  void set_waiting(bool waiting) { wait_ = waiting ? ++waits_ : 0; }
  /// Returns the status to report for a stream that ended with `status`.
  [[nodiscard]] grpc::Status explain(const grpc::Status& status);

 private:
  void watch(const std::stop_token& stop, grpc::ClientContext& context);

  const std::shared_ptr<Members> members_;
  const ConnectionPtr member_;
  std::uint64_t waits_ = 0;
  /// The number of the read that is waiting, or 0.
  std::atomic<std::uint64_t> wait_ = 0;
  std::atomic<bool> silent_ = false;
  std::jthread thread_;
};

}  // namespace orrery::client
