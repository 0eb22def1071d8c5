#include "simulation/request_ids.hpp"

#include <fmt/core.h>

#include <utility>

#include <orrery/host/quote.hpp>
#include "call/status.hpp"
#include "simulation/rows.hpp"

namespace orrery::server {
namespace {

std::size_t bytes_of(const Outcome& outcome) {
  std::size_t bytes = sizeof(Outcome) + outcome.spawned.size() * sizeof(Entity);
  for (const Verdict& verdict : outcome.verdicts) {
    bytes += sizeof(Verdict) + verdict.reason.size();
    if (verdict.reply) bytes += memory_bytes(*verdict.reply);
  }
  return bytes;
}

}  // namespace

RequestIds::Entry* RequestIds::find(const Write& write) {
  const auto found = entries_.find(write.request_id);
  if (found == entries_.end()) return nullptr;
  if (found->second.fingerprint != write.fingerprint) {
    throw Refusal(Code::invalid_argument,
                  fmt::format("the request_id {} was used for a different request",
                              host::quote(write.request_id)));
  }
  return &found->second;
}

void RequestIds::open(const std::string& id, const Fingerprint& fingerprint) {
  if (!id.empty()) entries_[id] = {fingerprint};
}

void RequestIds::settle(const std::string& id, const std::shared_ptr<const Outcome>& outcome) {
  if (id.empty()) return;
  Entry& entry = entries_[id];
  for (const Answer& answer : entry.waiting) answer(outcome);
  remember(std::make_shared<Settled>(Settled{id, entry.fingerprint, outcome, bytes_of(*outcome)}));
}

void RequestIds::remember(const std::shared_ptr<const Settled>& settled) {
  entries_[settled->id] = {settled->fingerprint, settled->outcome};
  settled_.push_back(settled);
  outcome_bytes_ += settled->bytes;
  while (settled_.size() > bounds_.count || outcome_bytes_ > bounds_.outcome_bytes) {
    const Settled& oldest = *settled_.front();
    // A journal may use an id again that its writer had forgotten sooner than this would.
    const auto found = entries_.find(oldest.id);
    if (found != entries_.end() && found->second.outcome == oldest.outcome) entries_.erase(found);
    outcome_bytes_ -= oldest.bytes;
    settled_.pop_front();
  }
}

}  // namespace orrery::server
