#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "base/instruments.hpp"

namespace orrery::server {

/// Bytes taken from a `Budget`, and given back when the last copy of the lease is destroyed.
using Lease = std::shared_ptr<const void>;

/// A bound on the bytes that one kind of pending work may hold. Any thread may use it.
class Budget {
 public:
  /// `gauge` mirrors the bytes in use, and must outlive the leases. `what` and `setting` appear in
  /// the error message.
  Budget(Count& gauge, std::uint64_t limit, std::string what, std::string setting);

  /// These two throw RESOURCE_EXHAUSTED if the bytes are not free.
  void require_room(std::uint64_t bytes) const { require_fit(used(), bytes); }
  [[nodiscard]] Lease take(std::uint64_t bytes);
  /// For work that can no longer be refused. `take` fails until the overdraft is paid back.
  [[nodiscard]] Lease overdraw(std::uint64_t bytes);

  [[nodiscard]] std::uint64_t used() const { return *used_; }
  [[nodiscard]] std::uint64_t limit() const { return limit_; }

 private:
  void require_fit(std::uint64_t used, std::uint64_t bytes) const;
  Lease lease(std::uint64_t bytes);

  /// Shared with the leases, which gRPC may hold after the budget is gone.
  std::shared_ptr<std::atomic<std::uint64_t>> used_;
  Count& gauge_;
  std::uint64_t limit_;
  std::string what_;
  std::string setting_;
};

}  // namespace orrery::server
