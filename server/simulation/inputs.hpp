#pragma once

#include <map>
#include <orrery/world.hpp>
#include <utility>
#include <vector>

#include "call/budget.hpp"
#include "config/limits.hpp"
#include "metrics/metrics.hpp"
#include "simulation/checkpoint.hpp"

namespace orrery::server {

/// The Emit calls whose inputs the next tick reads.
class Inputs {
 public:
  struct Waiter {
    Checkpoint::Waiting call;
    /// Empty if it has been answered already.
    Answer answer;
    Lease lease;
  };

  Inputs(const Limits& limits, Metrics& metrics);

  [[nodiscard]] Budget& budget() { return budget_; }
  void emit(World& world, const EmitWrite& emit);
  /// For the inputs that were emitted last, or that a stored world holds.
  void add(Waiter waiter) { waiters_.push_back(std::move(waiter)); }

  /// When a tick has ended: each call, with its verdicts.
  [[nodiscard]] std::vector<std::pair<Waiter, Outcome>> take();

  [[nodiscard]] std::vector<Checkpoint::Waiting> calls() const;
  [[nodiscard]] std::span<const Receipt> receipts() const { return receipts_; }
  /// For when the inputs have moved to another world. Throws unless there is one for each.
  void replace_receipts(std::vector<Receipt> receipts);

 private:
  Budget budget_;
  std::vector<Waiter> waiters_;
  /// Of all the calls, in order.
  std::vector<Receipt> receipts_;
  std::map<Verdict::Outcome, Count*> counts_;
};

}  // namespace orrery::server
