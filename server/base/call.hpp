#pragma once

#include <functional>
#include <memory>
#include <string>

#include "base/budget.hpp"
#include "base/status.hpp"

namespace orrery::server {

/// The largest message that gRPC clients accept by default.
constexpr std::size_t max_response_bytes = 4 << 20;
/// At least what a response's stamp, flags and counts take of that.
constexpr std::size_t stamp_bytes = 128;
/// The fixed overhead that budgets charge for a pending call, on top of its message.
constexpr std::size_t call_bytes = 1024;

/// The server's end of one RPC, in encoded messages. Any thread may use it at any time: once the
/// call has ended, for whatever reason, all that is sent on it is dropped.
class Call {
 public:
  virtual ~Call() = default;

  /// Marks the point from which the call may take effect. Returns false if it has already ended,
  /// and then it must take none.
  [[nodiscard]] virtual bool begin() { return !ended(); }
  /// Sends one message of a stream. The next may be sent once `written` has been called.
  virtual void write(std::string message, std::function<void()> written) = 0;
  /// Sends a last message and ends with OK. The lease is held until the client has it.
  virtual void reply(std::string message, Lease lease) = 0;
  /// Ends the call, after the write in flight if there is one.
  virtual void finish(Status status) = 0;

  [[nodiscard]] virtual bool ended() const = 0;
  /// Calls `callback` once when the call has ended, which may be immediately.
  virtual void when_ended(std::function<void()> callback) = 0;
};

using CallPtr = std::shared_ptr<Call>;

}  // namespace orrery::server
