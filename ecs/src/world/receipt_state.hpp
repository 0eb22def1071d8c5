#pragma once

#include <atomic>
#include <cstdint>
#include <stop_token>
#include <string>

#include "orrery/receipt.hpp"

namespace orrery::detail {

/// The state that an event's queue shares with the holders of its Receipt. A host makes one for
/// every input, so it has no lock: each value is written once, and then published by its flag.
class ReceiptState {
 public:
  [[nodiscard]] static const ReceiptState& of(const Receipt& receipt) { return *receipt.state_; }

  /// For each of these, only the first call counts. They may not run at the same time.
  void cancel(std::string_view reason);
  void complete(Verdict verdict);

 private:
  friend class orrery::Receipt;

  static constexpr std::uint32_t cancelled = 1;
  static constexpr std::uint32_t completed = 2;
  /// The bits from here up count the stop requests, each of which must wake its waiter.
  static constexpr std::uint32_t one_stop = 4;

  [[nodiscard]] bool has(std::uint32_t flags) const { return (flags_.load() & flags) != 0; }
  void publish(std::uint32_t change);
  void wait_for_any(std::uint32_t flags, const std::stop_token& stop);

  std::atomic<std::uint32_t> flags_ = 0;
  std::string cancel_reason_;
  Verdict verdict_;
};

}  // namespace orrery::detail
