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

/// What became of an event.
struct Verdict {
  /// Numbered as on the wire.
  enum class Outcome : std::uint8_t {
    accepted = 1,
    cancelled,
    failed,  ///< A system that may cancel it threw before it was done with it.
    unread,  ///< No system read it in its tick.
  };

  Outcome outcome = Outcome::unread;
  std::string reason;
  std::optional<Value> reply;
};

/// A handle to an event's verdict, which is final when the tick that reads the event ends. Any
/// thread may use it, but a system or an observer that waits on it gets an error.
class Receipt {
 public:
  explicit Receipt(std::shared_ptr<detail::ReceiptState> state) : state_(std::move(state)) {}

  /// Nothing, until it is final.
  [[nodiscard]] std::optional<Verdict> verdict() const;
  /// Waits for the verdict. Gives nothing if stopped first.
  [[nodiscard]] std::optional<Verdict> wait(const std::stop_token& stop = {}) const;
  /// Waits for a cancellation alone, and gives its reason without waiting for the tick to end.
  /// Gives nothing once the event has gone through, or if stopped first.
  [[nodiscard]] std::optional<std::string> wait_cancelled(const std::stop_token& stop = {}) const;

 private:
  friend class detail::ReceiptState;

  std::shared_ptr<detail::ReceiptState> state_;
};

}  // namespace orrery
