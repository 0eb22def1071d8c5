#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>

#include "orrery/value.hpp"

namespace orrery {
namespace detail {
class ReceiptState;
}

/// The final outcome of an event, with its reason and its reply.
struct Verdict {
  /// The values equal those in the wire protocol.
  enum class Outcome : std::uint8_t {
    accepted = 1,
    cancelled,
    failed,   ///< Game code threw before it was done with the event, or could not spawn for it.
    unread,   ///< Nothing read it, and nothing will.
    invalid,  ///< A host found it malformed, and never emitted it.
  };

  Outcome outcome = Outcome::unread;
  std::string reason;
  std::optional<Value> reply;
};

/// A handle to an event's verdict, which is final at the end of the tick that first reads the
/// event, or once no reader is left to read it. Any thread may use it, but a system or an observer
/// that waits on it gets an error.
class Receipt {
 public:
  explicit Receipt(std::shared_ptr<detail::ReceiptState> state) : state_(std::move(state)) {}

  /// Returns the verdict, or nothing while it is not final.
  [[nodiscard]] std::optional<Verdict> verdict() const;
  /// Waits for the verdict. Returns nothing if a stop is requested first.
  [[nodiscard]] std::optional<Verdict> wait(const std::stop_token& stop = {}) const;
  /// Waits for the event to be cancelled, and returns the reason without waiting for the tick to
  /// end. Returns nothing if the event completes uncancelled, or if a stop is requested first.
  [[nodiscard]] std::optional<std::string> wait_cancelled(const std::stop_token& stop = {}) const;

 private:
  friend class detail::ReceiptState;

  std::shared_ptr<detail::ReceiptState> state_;
};

}  // namespace orrery
