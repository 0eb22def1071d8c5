#include "simulation/inputs.hpp"

#include <stdexcept>

namespace orrery::server {

Inputs::Inputs(const Limits& limits, Metrics& metrics)
    : budget_(metrics.input_bytes, limits.input_bytes, "inputs that wait for a tick",
              "limits.input_bytes"),
      counts_{{Verdict::Outcome::accepted, &metrics.inputs.with({"accepted"})},
              {Verdict::Outcome::cancelled, &metrics.inputs.with({"cancelled"})},
              {Verdict::Outcome::failed, &metrics.inputs.with({"failed"})},
              {Verdict::Outcome::unread, &metrics.inputs.with({"unread"})}} {}

void Inputs::emit(World& world, const EmitWrite& emit) {
  for (const Value& input : emit.inputs) receipts_.push_back(world.emit_tracked(input));
}

std::vector<std::pair<Inputs::Waiter, Outcome>> Inputs::take() {
  std::vector<std::pair<Waiter, Outcome>> taken;
  taken.reserve(waiters_.size());
  auto receipt = receipts_.begin();
  for (Waiter& waiter : waiters_) {
    Outcome outcome;
    for (std::size_t i = 0; i < waiter.call.inputs; ++i) {
      ++*counts_.at(outcome.verdicts.emplace_back(receipt++->verdict().value()).outcome);
    }
    waiter.lease.reset();
    taken.emplace_back(std::move(waiter), std::move(outcome));
  }
  waiters_.clear();
  receipts_.clear();
  return taken;
}

std::vector<Checkpoint::Waiting> Inputs::calls() const {
  std::vector<Checkpoint::Waiting> calls;
  calls.reserve(waiters_.size());
  for (const Waiter& waiter : waiters_) calls.push_back(waiter.call);
  return calls;
}

void Inputs::replace_receipts(std::vector<Receipt> receipts) {
  std::uint64_t inputs = 0;
  for (const Waiter& waiter : waiters_) inputs += waiter.call.inputs;
  if (inputs != receipts.size()) throw std::runtime_error("its inputs do not match its calls");
  receipts_ = std::move(receipts);
}

}  // namespace orrery::server
