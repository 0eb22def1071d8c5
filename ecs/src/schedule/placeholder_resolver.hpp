// Workers cannot take ids as they go, since which got which would depend on timing. So a spawn by
// command gives a placeholder: a handle with its top bit set, which holds the system, the job, and
// how many the job spawned before. Ids are taken at the end of the phase, in schedule order, and
// put wherever the system could have left a placeholder.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "schedule/system.hpp"
#include "world/world_core.hpp"

namespace orrery::detail {

class PlaceholderResolver {
 public:
  explicit PlaceholderResolver(WorldCore& core) : core_(core) {}

  [[nodiscard]] static std::uint64_t first_of(const System& system, std::size_t job);

  /// Makes the system's commands ready to play: finds their types, and gives their spawns ids.
  void resolve(System& system);

 private:
  void prepare_commands(System& system);
  /// These two return whether there was one to replace.
  bool replace(Entity& entity) const;
  bool replace_in_record(const Type& type, void* record) const;
  void replace_in_commands(CommandBuffer& buffer) const;
  void replace_in_world(const Type& type) const;
  void replace_in_tables(const Type& type) const;

  WorldCore& core_;
  std::uint64_t system_bits_ = 0;
  std::vector<Entity> spawned_;
  /// For each job, where its entities start in `spawned_`; then where the last one's end.
  std::vector<std::size_t> job_starts_;
};

}  // namespace orrery::detail
