#pragma once

#include <cstddef>
#include <span>

#include "storage/undo_log.hpp"
#include "world/command_buffer.hpp"
#include "world/observers.hpp"

namespace orrery::detail {

/// Applies sets and removals of table components to many entities at once, with the result of
/// applying them one by one.
///
/// A system tends to queue the same few commands for each entity that it picks. Those that come
/// from the same archetype move together, a column at a time. Unless changes are tracked, each
/// moves only once, straight to the archetype that its last command leads to.
class CommandBatcher {
 public:
  CommandBatcher(Storage& storage, const UndoLog& undo_log, const Observers& observers)
      : storage_(storage), undo_log_(undo_log), observers_(observers) {}

  /// Applies some of the first commands, and returns how many. That is none if the first one is of
  /// another kind, or if an observer, an index or the undo log must hear of it.
  std::size_t play(CommandBuffer& buffer, std::span<const Command> commands);

 private:
  [[nodiscard]] bool can_batch(Command::Op op, const ComponentRef& ref) const;
  /// Returns how many of the first commands can be batched, and name one entity and no type twice.
  [[nodiscard]] std::size_t count_first_group(CommandBuffer& buffer,
                                              std::span<const Command> commands) const;
  [[nodiscard]] Archetype& destination(CommandBuffer& buffer, std::span<const Command> group,
                                       Archetype& from);
  /// Moves the entity of each group that repeats the first. Returns their new rows.
  RowRange move(CommandBuffer& buffer, std::span<const Command> commands, std::size_t group_size,
                Archetype& from, Archetype& to);
  /// Writes a group's values to the entity's row, which has come from `from`.
  void write(CommandBuffer& buffer, std::span<const Command> group, const Archetype& from,
             RowRange row);

  Storage& storage_;
  const UndoLog& undo_log_;
  const Observers& observers_;
};

}  // namespace orrery::detail
