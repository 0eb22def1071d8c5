#include "load/audit.hpp"

#include <bit>
#include <limits>
#include <utility>

namespace orrery::load {
namespace {

constexpr unsigned bit_of(Audit::Stage stage) { return 1U << static_cast<unsigned>(stage); }

constexpr unsigned stages_of(Audit::Write write) {
  using enum Audit::Stage;
  return write == Audit::Write::spawn ? bit_of(spawned) | bit_of(added)
                                      : bit_of(removed) | bit_of(despawned);
}

}  // namespace

void Audit::acknowledged(Write write, std::uint64_t revision, std::vector<std::uint64_t> entities) {
  pending_.push_back({write, revision, std::move(entities)});
}

void Audit::notified(Stage stage, std::uint64_t entity) {
  EntityState& state = entities_[entity];
  if (state.stages >= bit_of(stage)) ++state.disordered;
  state.stages |= bit_of(stage);
  if (stage == Stage::despawned) newly_despawned_.push_back(entity);
}

void Audit::reached(std::uint64_t revision) {
  revision_ = revision;
  for (; !pending_.empty() && pending_.front().revision <= revision; pending_.pop_front()) {
    verify(pending_.front());
  }
  // This run despawns only entities whose spawn was acknowledged. A despawned entity with no
  // acknowledgement therefore belongs to another client, and can be forgotten.
  for (const std::uint64_t entity : newly_despawned_) {
    const auto state = entities_.find(entity);
    if (state != entities_.end() && !state->second.acknowledged) entities_.erase(state);
  }
  newly_despawned_.clear();
}

bool Audit::caught_up() const { return pending_.empty() || pending_.back().revision <= revision_; }

Audit::Counts Audit::finish() {
  reached(std::numeric_limits<std::uint64_t>::max());
  return counts_;
}

void Audit::verify(const Acknowledgement& acknowledgement) {
  const unsigned stages = stages_of(acknowledgement.write);
  for (const std::uint64_t entity : acknowledgement.entities) {
    EntityState& state = entities_[entity];
    state.acknowledged = true;
    counts_.expected += std::popcount(stages);
    counts_.lost += std::popcount(stages & ~state.stages);
    counts_.disordered += std::exchange(state.disordered, 0);
    if (acknowledgement.write == Write::despawn) entities_.erase(entity);
  }
}

}  // namespace orrery::load
