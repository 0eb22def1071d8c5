#pragma once

#include "base/clock.hpp"
#include "base/metrics.hpp"
#include "players/player_frame.hpp"
#include "state/state_machine.hpp"

namespace orrery::server {

/// Runs a game's visibility rules, on the tick thread.
class Visibility {
 public:
  Visibility(const StateMachine& state, Metrics& metrics) : state_(state), metrics_(metrics) {}

  /// Whether some rule decides on entities in range, so that frames must be materialized first.
  [[nodiscard]] bool judges_nearby() const;
  /// Fills in what is hidden from each player. Every frame must have the same shared part.
  void apply(std::span<PlayerFrame* const> frames);

 private:
  /// A type that a rule decides on, and the entity that has it.
  struct Subject {
    Entity entity;
    const Type* type;
    /// The target, for a link of a relation.
    Entity target{};
  };

  [[nodiscard]] std::vector<Subject> subjects_in(const QueryCopy& copy) const;
  /// Returns the subjects of each of the range's rows.
  [[nodiscard]] std::vector<std::vector<Subject>> subjects_by_row(const SharedRange& range) const;
  [[nodiscard]] std::vector<Subject> own_subjects(const PlayerFrame& frame) const;
  void judge(std::span<const Subject> subjects, PlayerFrame& frame);
  void hide_if_marked(Entity entity, PlayerFrame& frame);
  [[nodiscard]] bool holds(const host::NamedRule& rule, Entity player, Entity entity);
  void report_failure(const host::NamedRule& rule, std::string_view error);

  const StateMachine& state_;
  Metrics& metrics_;
  Time next_log_;

  // These are valid during `apply`.
  const host::PlayerRules* rules_ = nullptr;
  const PlayerSchema* schema_ = nullptr;
};

}  // namespace orrery::server
