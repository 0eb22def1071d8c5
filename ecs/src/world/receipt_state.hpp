#pragma once

#include <condition_variable>
#include <mutex>
#include <optional>
#include <string>

#include "orrery/receipt.hpp"

namespace orrery::detail {

/// The state that an event's queue shares with the holders of its Receipt.
class ReceiptState {
 public:
  [[nodiscard]] static const ReceiptState& of(const Receipt& receipt) { return *receipt.state_; }

  void cancel(std::string_view reason);
  void complete(Verdict verdict);

 private:
  friend class orrery::Receipt;

  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::optional<std::string> cancelled_;
  std::optional<Verdict> verdict_;
};

}  // namespace orrery::detail
