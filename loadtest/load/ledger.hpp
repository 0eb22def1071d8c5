#pragma once

#include <cstdint>
#include <map>
#include <random>
#include <vector>

#include "orrery/v1/world.pb.h"

namespace orrery::load {

/// The gold of each account of the plugin `bank`, by entity.
using Balances = std::map<std::uint64_t, std::int64_t>;

std::int64_t total_of(const Balances& balances);

/// Makes random transfers, and keeps the balances that their verdicts promise.
///
/// A transfer is either far less than an account holds, or more than the whole bank does. So its
/// verdict is known, and the balances are the same in whatever order the daemon takes the calls.
class Ledger {
 public:
  struct Transfer {
    /// These two are indices among the accounts.
    std::uint32_t from;
    std::uint32_t to;
    std::int64_t gold;
  };
  using Transfers = std::vector<Transfer>;

  struct Counts {
    std::uint64_t accepted = 0;
    std::uint64_t refused = 0;
    /// Verdicts that are missing, or are not the one that was due.
    std::uint64_t wrong = 0;
  };

  /// Throws if there is no account.
  explicit Ledger(const Balances& opening);

  // Any thread may call these two at any time.

  /// Draws transfers between uniformly random accounts, each due to be refused with that chance.
  [[nodiscard]] Transfers draw(std::size_t count, double refused, std::mt19937_64& random) const;
  [[nodiscard]] v1::EmitRequest request_for(const Transfers& transfers) const;

  /// Checks the verdicts, and books the transfers that were accepted.
  void settle(const Transfers& transfers, const v1::EmitResponse& response);
  [[nodiscard]] const Counts& counts() const { return counts_; }
  [[nodiscard]] std::int64_t total() const { return total_; }
  /// Counts the accounts whose gold differs from the ledger's, and those that only one side has.
  [[nodiscard]] std::uint64_t mismatches(const Balances& actual) const;

 private:
  std::vector<std::uint64_t> accounts_;
  std::vector<std::int64_t> gold_;
  std::int64_t total_;
  Counts counts_;
};

}  // namespace orrery::load
