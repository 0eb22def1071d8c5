#pragma once

#include <chrono>
#include <memory>
#include <mutex>

#include "client/client.hpp"

namespace orrery::cli::inspector {

/// Replaces its client after the daemon was unreachable or rejected the token. A new client avoids
/// gRPC's backoff from a name that did not resolve, which grows to two minutes, and reads the
/// credential files again, which may have been renewed.
class ReconnectingClient {
 public:
  /// Throws `std::invalid_argument` if the endpoint's files cannot be used.
  ReconnectingClient(client::Endpoint endpoint, std::chrono::milliseconds timeout);

  /// Returns `work(client)`, and lets its exceptions propagate. Any thread may call this.
  template <class Work>
  auto use(const Work& work) {
    try {
      return work(*current());
    } catch (const client::CallError& error) {
      record_failure(error);
      throw;
    }
  }

 private:
  std::shared_ptr<const client::Client> current();
  void record_failure(const client::CallError& error);

  const client::Endpoint endpoint_;
  const std::chrono::milliseconds timeout_;
  std::mutex mutex_;
  std::shared_ptr<const client::Client> client_;
  std::chrono::steady_clock::time_point created_at_;
  bool needs_reconnect_ = false;
};

}  // namespace orrery::cli::inspector
