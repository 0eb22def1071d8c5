#pragma once

#include <grpcpp/server_context.h>
#include <grpcpp/support/server_callback.h>

#include <atomic>
#include <mutex>
#include <optional>
#include <utility>

#include "base/text.hpp"
#include "grpc/byte_buffer.hpp"
#include "grpc/leader_trailer.hpp"
#include "grpc/route.hpp"

namespace orrery::server {

/// A `Call` on gRPC's callback API. On the wire every kind of method is a two-way stream, so this
/// one reactor serves them all.
///
/// gRPC needs exactly one Finish, none of it during a write, and nothing after. `outcome_` is set
/// once, by whoever ends the call first, and stops all later use. Finish is then made by that
/// caller or, if a write is in flight, by its completion. gRPC is never called under the lock.
class Reactor final : public Call,
                      public grpc::ServerBidiReactor<grpc::ByteBuffer, grpc::ByteBuffer>,
                      public std::enable_shared_from_this<Reactor> {
 public:
  /// Someone must own the reactor until it calls `done`, which is its last act. It adds the size of
  /// each request to `read_bytes`.
  Reactor(const Route& route, grpc::CallbackServerContext& context,
          std::atomic<std::uint64_t>& read_bytes, std::function<void(Code)> done)
      : route_(route), context_(context), read_bytes_(read_bytes), done_(std::move(done)) {}

  void read_request() { StartRead(&request_); }

  [[nodiscard]] bool has_read() const { return has_read_; }
  /// Refuses the call, unless its first request has arrived and so may be taking effect.
  void refuse_unread(Status status) {
    if (!has_read_.exchange(true)) finish(std::move(status));
  }

  /// Ends the call because the daemon is stopping, and tells the client whether it took effect.
  void interrupt() {
    std::unique_lock lock(mutex_);
    std::string message = "the daemon is stopping";
    if (route_.type == CallType::unary) {
      message += begun_ ? ". This call may have been applied" : ". This call was not applied";
    }
    interrupted_ = true;
    lock.unlock();
    finish({Code::unavailable, std::move(message)});
  }

  [[nodiscard]] bool begin() override {
    const std::lock_guard lock(mutex_);
    if (outcome_ || interrupted_) return false;
    return begun_ = true;
  }

  void write(std::string message, std::function<void()> written) override {
    {
      const std::lock_guard lock(mutex_);
      if (outcome_) return;
      written_ = std::move(written);
    }
    response_ = to_buffer(std::move(message));
    StartWrite(&response_);
  }

  void reply(std::string message, Lease lease) override {
    if (!end_with({})) return;
    response_ = to_buffer(std::move(message), std::move(lease));
    StartWriteAndFinish(&response_, {}, grpc::Status::OK);
  }

  void finish(Status status) override {
    if (end_with(std::move(status))) send_outcome();
  }

  [[nodiscard]] bool ended() const override {
    const std::lock_guard lock(mutex_);
    return outcome_.has_value();
  }

  void when_ended(std::function<void()> callback) override {
    {
      const std::lock_guard lock(mutex_);
      if (!closed_) return when_ended_.swap(callback);
    }
    callback();
  }

 private:
  /// Sets the outcome if there is none yet. Returns whether the caller must call Finish.
  bool end_with(Status status) {
    const std::lock_guard lock(mutex_);
    if (outcome_) return false;
    outcome_ = std::move(status);
    return !written_;
  }

  void send_outcome() {
    // Clients refuse trailers over 8 KiB, and a byte of the message may take three there.
    constexpr std::size_t max_message_bytes = 2000;
    if (outcome_->leader) add_leader_trailer(context_, *outcome_->leader);
    Finish(grpc::Status(static_cast<grpc::StatusCode>(outcome_->code),
                        valid_utf8(outcome_->message.substr(0, max_message_bytes))));
  }

  void OnReadDone(bool ok) override {
    if (ok) {
      if (has_read_.exchange(true) && !served_) return;
      served_ = true;
      read_bytes_ += request_.Length();
      route_.serve(shared_from_this(), take_bytes(request_));
      if (route_.type == CallType::bidirectional && !ended()) read_request();
    } else if (route_.type == CallType::lockstep) {
      finish({});
    } else if (!has_read_) {
      finish({Code::invalid_argument, "the call has no request message that can be read"});
    }
  }

  void OnWriteDone(bool ok) override {
    response_.Clear();
    std::unique_lock lock(mutex_);
    const std::function<void()> written = std::exchange(written_, nullptr);
    if (!written) return;
    if (!ok && !outcome_) outcome_ = {Code::cancelled, "the client went away"};
    const bool ending = outcome_.has_value();
    lock.unlock();
    if (ending) return send_outcome();
    written();
    if (route_.type == CallType::lockstep) read_request();
  }

  void OnCancel() override { finish({Code::cancelled, "the client went away"}); }

  void OnDone() override {
    const std::shared_ptr<Reactor> alive = shared_from_this();
    response_.Clear();
    std::unique_lock lock(mutex_);
    closed_ = true;
    const std::function<void()> callback = std::exchange(when_ended_, nullptr);
    lock.unlock();
    if (callback) callback();
    done_(outcome_->code);
  }

  const Route& route_;
  /// Valid until Finish.
  grpc::CallbackServerContext& context_;
  std::atomic<std::uint64_t>& read_bytes_;
  std::function<void(Code)> done_;
  grpc::ByteBuffer request_;
  /// Claimed by the first request or by its refusal, whichever comes first.
  std::atomic<bool> has_read_ = false;
  bool served_ = false;
  grpc::ByteBuffer response_;

  mutable std::mutex mutex_;
  std::optional<Status> outcome_;
  /// Set while a write is in flight.
  std::function<void()> written_;
  std::function<void()> when_ended_;
  bool begun_ = false;
  bool interrupted_ = false;
  bool closed_ = false;
};

}  // namespace orrery::server
