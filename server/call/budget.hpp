#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <string>

namespace orrery::server {

/// Bytes taken from a `Budget`, and given back when the last copy goes.
using Lease = std::shared_ptr<const void>;

/// A bound on the bytes that some kind of pending work may hold. Any thread may use it.
class Budget {
 public:
  /// `used` is the gauge that shows it, and must outlive the leases. `what` and `setting` word the
  /// refusal.
  Budget(std::atomic<std::uint64_t>& used, std::uint64_t limit, std::string what,
         std::string setting);

  /// Throws RESOURCE_EXHAUSTED if the bytes are not there.
  Lease take(std::uint64_t bytes);
  /// For work that can no longer be refused. Nothing can be taken until it is paid back.
  Lease overdraw(std::uint64_t bytes);

 private:
  Lease lease(std::uint64_t bytes);

  std::atomic<std::uint64_t>& used_;
  std::uint64_t limit_;
  std::string what_;
  std::string setting_;
};

}  // namespace orrery::server
