#include "base/budget.hpp"

#include <fmt/core.h>

#include "base/status.hpp"

namespace orrery::server {

Budget::Budget(Count& gauge, std::uint64_t limit, std::string what, std::string setting)
    : used_(std::make_shared<std::atomic<std::uint64_t>>(0)),
      gauge_(gauge),
      limit_(limit),
      what_(std::move(what)),
      setting_(std::move(setting)) {}

void Budget::require_fit(std::uint64_t used, std::uint64_t bytes) const {
  if (used + bytes <= limit_) return;
  throw StatusError(Code::resource_exhausted,
                    fmt::format("{} hold {} bytes and this call needs {}, but the limit is {} ({})",
                                what_, used, bytes, limit_, setting_));
}

Lease Budget::take(std::uint64_t bytes) {
  std::uint64_t used = *used_;
  do {
    require_fit(used, bytes);
  } while (!used_->compare_exchange_weak(used, used + bytes));
  return lease(bytes);
}

Lease Budget::overdraw(std::uint64_t bytes) {
  *used_ += bytes;
  return lease(bytes);
}

Lease Budget::lease(std::uint64_t bytes) {
  gauge_ += bytes;
  return {&gauge_, [bytes, used = used_](Count* gauge) {
            *used -= bytes;
            *gauge -= bytes;
          }};
}

}  // namespace orrery::server
