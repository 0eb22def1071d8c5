#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "world/command_batcher.hpp"
#include "world/command_buffer.hpp"
#include "world/despawner.hpp"
#include "world/event_queues.hpp"
#include "world/immediate_mutations.hpp"
#include "world/timers.hpp"

namespace orrery::detail {

[[nodiscard]] Error too_many_entities(std::size_t present, std::size_t more, std::size_t limit);

/// Applies commands whose types are resolved, and whose spawns have reserved entities.
class CommandPlayback {
 public:
  CommandPlayback(Storage& storage, ImmediateMutations& immediate, CommandBatcher& batcher,
                  Despawner& despawner, EventQueues& events, Timers& timers,
                  const WorldOptions& options)
      : storage_(storage),
        immediate_(immediate),
        batcher_(batcher),
        despawner_(despawner),
        events_(events),
        timers_(timers),
        options_(options) {}

  /// Applies the commands, continuing after any that fail, which join the buffer's `rejections`.
  /// Returns the first failure's message, or an empty string.
  std::string play(CommandBuffer& buffer, std::span<const Command> commands);

  /// The number of commands that were skipped because they named a dead entity.
  std::uint64_t skipped = 0;

 private:
  void play(CommandBuffer& buffer, const Command& command);
  void reject(CommandBuffer& buffer, const Command& command, const Error& error);
  [[nodiscard]] bool names_dead_entity(const Command& command) const;

  Storage& storage_;
  ImmediateMutations& immediate_;
  CommandBatcher& batcher_;
  Despawner& despawner_;
  EventQueues& events_;
  Timers& timers_;
  const WorldOptions& options_;
  std::vector<Entity> despawns_;
};

}  // namespace orrery::detail
