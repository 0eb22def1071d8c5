#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>
#include <utility>

#include "base/call.hpp"

namespace orrery::server {

/// Both ends of a call, with no network. A write completes only when the test reads it, so a test
/// that does not read is a stalled client.
class FakeCall final : public Call {
 public:
  void write(std::string message, std::function<void()> written) override {
    const std::lock_guard lock(mutex_);
    if (status_) return;
    messages_.push_back(std::move(message));
    written_ = std::move(written);
    changed_.notify_all();
  }

  void reply(std::string message, Lease lease) override {
    write(std::move(message), [lease = std::move(lease)] {});
    finish({});
  }

  void finish(Status status) override {
    std::unique_lock lock(mutex_);
    if (!status_) status_ = std::move(status);
    const auto callback = std::exchange(when_ended_, nullptr);
    if (callback) callback();
    changed_.notify_all();
  }

  [[nodiscard]] bool ended() const override {
    const std::lock_guard lock(mutex_);
    return status_.has_value();
  }

  void when_ended(std::function<void()> callback) override {
    const std::lock_guard lock(mutex_);
    status_ ? callback() : when_ended_.swap(callback);
  }

  /// Waits for the next message, or for the end of the call.
  std::optional<std::string> read() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return status_ || !messages_.empty(); });
    if (messages_.empty()) return std::nullopt;
    std::string message = std::move(messages_.front());
    messages_.pop_front();
    std::exchange(written_, nullptr)();
    return message;
  }

  /// Waits for the end of the call.
  Status status() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return status_.has_value(); });
    return *status_;
  }

 private:
  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::string> messages_;
  std::optional<Status> status_;
  std::function<void()> written_;
  std::function<void()> when_ended_;
};

}  // namespace orrery::server
