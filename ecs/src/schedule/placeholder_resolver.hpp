#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "schedule/system.hpp"
#include "world/world_core.hpp"

namespace orrery::detail {

/// Replaces the placeholders that Commands::spawn returns with real handles.
///
/// Workers cannot allocate ids as they run, since the ids would depend on timing. So a spawn
/// command returns a placeholder: a handle with its top bit set, which encodes the system, the job,
/// and the number of the job's earlier spawns. Real ids are allocated at the end of the phase, in
/// schedule order, and written wherever the system could have stored a placeholder.
class PlaceholderResolver {
 public:
  explicit PlaceholderResolver(WorldCore& core) : core_(core) {}

  [[nodiscard]] static std::uint64_t first_of(const System& system, std::size_t job);

  /// Prepares the system's commands for playback: resolves their types, and gives their spawns real
  /// ids.
  void resolve(System& system);

 private:
  void prepare_commands(System& system);
  /// `replace` and `replace_in_record` return whether they replaced a placeholder.
  bool replace(Entity& entity) const;
  bool replace_in_record(const Type& type, void* record) const;
  void replace_in_commands(CommandBuffer& buffer) const;
  void replace_in_world(const Type& type) const;
  void replace_in_tables(const Type& type) const;

  WorldCore& core_;
  std::uint64_t system_bits_ = 0;
  std::vector<Entity> spawned_;
  /// The index in `spawned_` of each job's first entity, followed by the total.
  std::vector<std::size_t> job_starts_;
};

}  // namespace orrery::detail
