#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <vector>

#include "schedule/plan.hpp"
#include "schedule/system.hpp"
#include "world/world_core.hpp"

namespace orrery::detail {

/// Replaces the placeholders that Commands::spawn returns with real handles.
///
/// Workers cannot allocate ids as they run, since the ids would depend on timing. So a spawn
/// command returns a placeholder: a handle with its top bits set, which holds the number
///
///   placeholders_used + (earlier spawns of the job * jobs + job) * spawner_count + spawner_index
///
/// Real ids are allocated at the end of the phase, in schedule order, and written wherever the
/// placeholder could have been stored or copied. `placeholders_used` then moves past the phase's
/// numbers, so a placeholder that was kept some other way never names another spawn.
class PlaceholderResolver {
 public:
  explicit PlaceholderResolver(WorldCore& core) : core_(core) {}

  /// Numbers the systems that can spawn.
  static void analyze(const Plan& plan);
  [[nodiscard]] static CommandBuffer::Placeholders for_job(const WorldCore& core,
                                                           const System& system, std::size_t job);

  void begin(const PhasePlan& phase);
  /// Notes whether the world holds a placeholder, which a system with World& could move anywhere.
  void before_exclusive_system(const PhasePlan& phase);
  /// Prepares the phase's commands for playback: resolves their types, and gives their spawns real
  /// ids.
  void resolve(const PhasePlan& phase);

 private:
  using Steps = std::span<const PhasePlan::Step>;

  /// Where one system's jobs are in `job_starts_`.
  struct Spawner {
    std::size_t first_job = 0;
    std::size_t jobs = 0;
    const SystemRun* run = nullptr;
  };

  void resolve_among(Steps steps);
  void prepare_commands(System& system);
  void prepare_command(System& system, CommandBuffer& buffer, Command& command);
  /// Calls `visit` on the handles in each value that a placeholder of `steps` could have reached.
  /// It must set `found_` for a placeholder.
  template <class Visit>
  void trace(Steps steps, Visit visit);
  /// Visits what the system may have written through the access. `copies` says that it may have
  /// read a placeholder.
  template <class Visit>
  void visit_written(const System& system, const Access& access, bool copies, Visit& visit);
  template <class Visit>
  void visit_own_rows(const System& system, const Type& type, bool copies, Visit& visit);
  template <class Visit>
  void visit_selected_rows(const Access& access, Visit& visit);
  template <class Visit>
  void visit_looked_up(const Type& type, Visit& visit);
  /// Returns whether the handle was one of the placeholders that are being resolved.
  bool replace(Entity& entity) const;

  WorldCore& core_;
  /// The ids of the placeholders that are being resolved are below `first_id_ + id_count_`.
  std::uint64_t first_id_ = 0;
  std::uint64_t id_count_ = 0;
  /// Indexed by System::spawner_index.
  std::vector<Spawner> spawners_;
  std::vector<Entity> spawned_;
  /// The index in `spawned_` of each job's first entity, followed by the total.
  std::vector<std::size_t> job_starts_;

  /// A matcher for the terms of each Select that has written a type with handles.
  std::map<std::shared_ptr<const Terms>, Matcher> selects_;

  bool found_ = false;
  /// The types that have been visited for all their writers at once.
  std::vector<const Type*> visited_;
  /// The visited types from which a later system could have copied a placeholder.
  std::vector<const Type*> holders_;
  /// The systems of this phase that are known to have left no placeholder in the world.
  std::vector<const System*> stored_none_;
  /// Whether a system of this phase has read a holder, and so may have put a placeholder in a
  /// command.
  bool copied_ = false;
  /// Whether the last trace found a placeholder in the world itself, and not only in a reply.
  bool stored_ = false;
  /// Whether a system with World& has run in this phase while the world held a placeholder.
  bool anywhere_ = false;
};

}  // namespace orrery::detail
