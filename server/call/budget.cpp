#include "call/budget.hpp"

#include <fmt/core.h>

#include "call/status.hpp"

namespace orrery::server {

Budget::Budget(std::atomic<std::uint64_t>& used, std::uint64_t limit, std::string what,
               std::string setting)
    : used_(used), limit_(limit), what_(std::move(what)), setting_(std::move(setting)) {}

Lease Budget::take(std::uint64_t bytes) {
  std::uint64_t used = used_;
  do {
    if (used + bytes > limit_) {
      throw Refusal(Code::resource_exhausted,
                    fmt::format("{} hold {} bytes and this call needs {}, but the limit is {} ({})",
                                what_, used, bytes, limit_, setting_));
    }
  } while (!used_.compare_exchange_weak(used, used + bytes));
  return lease(bytes);
}

Lease Budget::overdraw(std::uint64_t bytes) {
  used_ += bytes;
  return lease(bytes);
}

Lease Budget::lease(std::uint64_t bytes) {
  return {&used_, [bytes](std::atomic<std::uint64_t>* used) { *used -= bytes; }};
}

}  // namespace orrery::server
