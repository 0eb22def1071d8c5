#include "state/request_ids.hpp"

#include <fmt/core.h>

#include <orrery/host/quote.hpp>
#include <utility>
#include "base/status.hpp"
#include "state/rows.hpp"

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

const RequestIds::Entry* RequestIds::find(const Write& write) const {
  const auto found = entries_.find(write.request_id);
  if (found == entries_.end()) return nullptr;
  if (found->second.fingerprint != write.fingerprint) {
    throw StatusError(Code::invalid_argument,
                      fmt::format("the request_id {} was used for a different request",
                                  host::quote(write.request_id)));
  }
  return &found->second;
}

void RequestIds::open(const std::string& id, const Fingerprint& fingerprint, WriteId write) {
  if (!id.empty()) entries_[id] = {fingerprint, nullptr, write};
}

void RequestIds::complete(const std::string& id, const std::shared_ptr<const Outcome>& outcome) {
  if (id.empty()) return;
  const Entry& entry = entries_[id];
  remember(
      std::make_shared<Completed>(Completed{id, entry.fingerprint, outcome, bytes_of(*outcome)}));
}

void RequestIds::remember(const std::shared_ptr<const Completed>& completed) {
  entries_[completed->id] = {completed->fingerprint, completed->outcome};
  completed_.push_back(completed);
  outcome_bytes_ += completed->bytes;
  while (completed_.size() > bounds_.count || outcome_bytes_ > bounds_.outcome_bytes) {
    const Completed& oldest = *completed_.front();
    // A replayed journal may reuse an id that its writer had evicted earlier than this does.
    const auto found = entries_.find(oldest.id);
    if (found != entries_.end() && found->second.outcome == oldest.outcome) entries_.erase(found);
    outcome_bytes_ -= oldest.bytes;
    completed_.pop_front();
  }
}

}  // namespace orrery::server
