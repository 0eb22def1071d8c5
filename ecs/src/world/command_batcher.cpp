#include "world/command_batcher.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "storage/write_digest.hpp"

namespace orrery::detail {
namespace {

/// Bounds the search for a type that a group names twice.
constexpr std::size_t max_group_refs = 32;

/// Whether `group` does to one entity what `first` does to another, perhaps with other values.
[[gnu::always_inline]] inline bool repeats(CommandBuffer& buffer, std::span<const Command> first,
                                           const Command* group) {
  for (std::size_t i = 0; i < first.size(); ++i) {
    const Command& command = group[i];
    if (command.op != first[i].op || command.entity != group[0].entity ||
        command.ref_count != first[i].ref_count) {
      return false;
    }
    const std::span<const ComponentRef> refs = buffer.refs(command);
    const std::span<const ComponentRef> first_refs = buffer.refs(first[i]);
    for (std::size_t k = 0; k < refs.size(); ++k) {
      if (refs[k].type != first_refs[k].type || refs[k].patch != nullptr) return false;
    }
  }
  return true;
}

}  // namespace

std::size_t CommandBatcher::play(CommandBuffer& buffer, std::span<const Command> commands) {
  std::size_t group_size = undo_log_.recording ? 0 : count_first_group(buffer, commands);
  if (group_size == 0) return 0;
  RowRange rows = storage_.entities.find(commands[0].entity);
  if (rows.chunk == nullptr) return 0;

  Archetype& from = *rows.chunk->archetype;
  // A row raises ChangeTicks::newest in each chunk that it passes through, and results depend on
  // that. So where changes are tracked, it takes every step.
  if (group_size > 1 &&
      (from.tracked() || destination(buffer, commands.first(group_size), from).tracked())) {
    group_size = 1;
  }
  const std::span<const Command> first = commands.first(group_size);
  Archetype& to = destination(buffer, first, from);
  if (&to != &from) rows = move(buffer, commands, group_size, from, to);

  const auto has_values = [&](const Command& command) {
    return command.op == Command::Op::set &&
           std::ranges::any_of(buffer.refs(command), [](const ComponentRef& ref) {
             return ref.type->layout().row_bytes() != 0;
           });
  };
  if (current_write_digest != nullptr || std::ranges::any_of(first, has_values)) {
    for (std::uint32_t i = 0; i < rows.count; ++i) {
      write(buffer, commands.subspan(i * group_size, group_size), from, {rows.chunk, rows.row + i});
    }
  }
  return rows.count * group_size;
}

bool CommandBatcher::can_batch(Command::Op op, const ComponentRef& ref) const {
  const Trigger::On on = op == Command::Op::set ? Trigger::On::added : Trigger::On::removed;
  return is_table(*ref.type) && ref.patch == nullptr && !observers_.any(on, ref.type) &&
         !storage_.indexes.covers(*ref.type);
}

std::size_t CommandBatcher::count_first_group(CommandBuffer& buffer,
                                              std::span<const Command> commands) const {
  std::array<const Type*, max_group_refs> types;
  auto* end = types.begin();
  std::size_t count = 0;
  for (const Command& command : commands.first(std::min(commands.size(), max_group_refs))) {
    if (command.op != Command::Op::set && command.op != Command::Op::remove) break;
    if (command.entity != commands[0].entity) break;
    for (const ComponentRef& ref : buffer.refs(command)) {
      if (end == types.end() || !can_batch(command.op, ref)) return count;
      if (std::find(types.begin(), end, ref.type) != end) return count;
      *end++ = ref.type;
    }
    ++count;
  }
  return count;
}

// The archetypes on the way are created too, since the order of archetypes is that of rows.
Archetype& CommandBatcher::destination(CommandBuffer& buffer, std::span<const Command> group,
                                       Archetype& from) {
  Archetype* at = &from;
  for (const Command& command : group) {
    const std::span<const ComponentRef> refs = buffer.refs(command);
    at = command.op == Command::Op::set ? &storage_.archetypes.with(at, refs)
                                        : &storage_.archetypes.without(*at, *refs[0].type);
  }
  return *at;
}

RowRange CommandBatcher::move(CommandBuffer& buffer, std::span<const Command> commands,
                              std::size_t group_size, Archetype& from, Archetype& to) {
  const std::span<const Command> first = commands.first(group_size);
  const Command* group = commands.data();
  std::size_t left = commands.size();
  return storage_.tables.move_in_turn(from, to, [&] {
    if (left < group_size || !repeats(buffer, first, group)) return Entity{};
    left -= group_size;
    return std::exchange(group, group + group_size)->entity;
  });
}

void CommandBatcher::write(CommandBuffer& buffer, std::span<const Command> group,
                           const Archetype& from, RowRange row) {
  for (const Command& command : group) {
    for (const ComponentRef& ref : buffer.refs(command)) {
      const bool had = from.has(*ref.type);
      if (command.op == Command::Op::remove) {
        if (had) digest_removal(command.entity, ref.type);
      } else if (had) {
        storage_.tables.overwrite(row, ref, 0);
      } else {
        Tables::initialize(row, ref);
      }
    }
  }
}

}  // namespace orrery::detail
