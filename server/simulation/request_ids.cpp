#include "simulation/request_ids.hpp"

#include <fmt/core.h>

#include <orrery/error.hpp>
#include <utility>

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
                              detail::quote(write.request_id)));
  }
  return &found->second;
}

void RequestIds::open(const Write& write) {
  if (!write.request_id.empty()) entries_.emplace(write.request_id, Entry{write.fingerprint});
}

void RequestIds::settle(const std::string& id, const std::shared_ptr<const Outcome>& outcome) {
  if (id.empty()) return;
  Entry& entry = entries_.at(id);
  entry.outcome = outcome;
  for (const Answer& answer : std::exchange(entry.waiting, {})) answer(outcome);

  settled_.push_back(id);
  outcome_bytes_ += bytes_of(*outcome);
  while (settled_.size() > bounds_.count || outcome_bytes_ > bounds_.outcome_bytes) {
    outcome_bytes_ -= bytes_of(*entries_.extract(settled_.front()).mapped().outcome);
    settled_.pop_front();
  }
}

}  // namespace orrery::server
