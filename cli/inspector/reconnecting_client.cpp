#include "cli/inspector/reconnecting_client.hpp"

namespace orrery::cli::inspector {

ReconnectingClient::ReconnectingClient(client::Endpoint endpoint, std::chrono::milliseconds timeout)
    : endpoint_(std::move(endpoint)), timeout_(timeout) {
  current();
}

std::shared_ptr<const client::Client> ReconnectingClient::current() {
  const std::scoped_lock lock(mutex_);
  const auto now = std::chrono::steady_clock::now();
  if (!client_ || (needs_reconnect_ && now - created_at_ > std::chrono::seconds(1))) {
    client_ = std::make_shared<const client::Client>(endpoint_, timeout_);
    created_at_ = now;
    needs_reconnect_ = false;
  }
  return client_;
}

void ReconnectingClient::record_failure(const client::CallError& error) {
  if (error.code() != grpc::UNAVAILABLE && error.code() != grpc::UNAUTHENTICATED) return;
  const std::scoped_lock lock(mutex_);
  needs_reconnect_ = true;
}

}  // namespace orrery::cli::inspector
