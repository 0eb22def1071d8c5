#include "load/audit.hpp"

#include <bit>
#include <limits>
#include <utility>

namespace orrery::load {
namespace {

constexpr unsigned bit_of(Audit::Step step) { return 1U << static_cast<unsigned>(step); }

constexpr unsigned steps_of(Audit::Write write) {
  using enum Audit::Step;
  return write == Audit::Write::spawn ? bit_of(spawned) | bit_of(added)
                                      : bit_of(removed) | bit_of(despawned);
}

}  // namespace

void Audit::acknowledged(Write write, std::uint64_t revision, std::vector<std::uint64_t> entities) {
  pending_.push_back({write, revision, std::move(entities)});
}

void Audit::notified(Step step, std::uint64_t entity) {
  Trail& trail = trails_[entity];
  if (trail.steps >= bit_of(step)) ++trail.disordered;
  trail.steps |= bit_of(step);
  if (step == Step::despawned) newly_despawned_.push_back(entity);
}

void Audit::reached(std::uint64_t revision) {
  revision_ = revision;
  for (; !pending_.empty() && pending_.front().revision <= revision; pending_.pop_front()) {
    judge(pending_.front());
  }
  // We despawn only what was acknowledged, so a dead entity that is not known as ours never will
  // be.
  for (const std::uint64_t entity : newly_despawned_) {
    const auto trail = trails_.find(entity);
    if (trail != trails_.end() && !trail->second.ours) trails_.erase(trail);
  }
  newly_despawned_.clear();
}

bool Audit::caught_up() const { return pending_.empty() || pending_.back().revision <= revision_; }

Audit::Counts Audit::finish() {
  reached(std::numeric_limits<std::uint64_t>::max());
  return counts_;
}

void Audit::judge(const Acknowledgement& acknowledgement) {
  const unsigned steps = steps_of(acknowledgement.write);
  for (const std::uint64_t entity : acknowledgement.entities) {
    Trail& trail = trails_[entity];
    trail.ours = true;
    counts_.expected += std::popcount(steps);
    counts_.lost += std::popcount(steps & ~trail.steps);
    counts_.disordered += std::exchange(trail.disordered, 0);
    if (acknowledgement.write == Write::despawn) trails_.erase(entity);
  }
}

}  // namespace orrery::load
