#include "world/command_playback.hpp"

#include "schema/errors.hpp"

namespace orrery::detail {

Error too_many_entities(std::size_t present, std::size_t more, std::size_t limit) {
  return limit_exceeded("there are " + std::to_string(present) + " entities, so " +
                        std::to_string(more) + " more would pass the limit of " +
                        std::to_string(limit) + " (max_entities)");
}

std::string CommandPlayback::play(CommandBuffer& buffer, std::span<const Command> commands) {
  const std::size_t earlier_rejections = buffer.rejections.size();
  for (std::size_t i = 0; i < commands.size();) {
    despawns_.clear();
    for (; i < commands.size() && commands[i].op == Command::Op::despawn; ++i) {
      despawns_.push_back(commands[i].entity);
    }
    if (!despawns_.empty()) {
      skipped += despawner_.despawn(despawns_).skipped;
    } else if (const std::size_t batched = batcher_.play(buffer, commands.subspan(i))) {
      i += batched;
    } else {
      play(buffer, commands[i++]);
    }
  }
  if (buffer.rejections.size() == earlier_rejections) return {};
  return buffer.rejections[earlier_rejections].why;
}

void CommandPlayback::reject(CommandBuffer& buffer, const Command& command, const Error& error) {
  buffer.rejections.push_back({&command, error.what()});
  if (command.op == Command::Op::spawn) immediate_.abandon(command.entity);
}

bool CommandPlayback::names_dead_entity(const Command& command) const {
  const EntityIndex& entities = storage_.entities;
  if (command.op == Command::Op::set_timer)
    return command.entity && !entities.alive(command.entity);
  if (command.op == Command::Op::set || command.op == Command::Op::remove) {
    return !entities.alive(command.entity);
  }
  return (command.op == Command::Op::relate || command.op == Command::Op::unrelate) &&
         !(entities.alive(command.entity) && entities.alive(command.target));
}

void CommandPlayback::play(CommandBuffer& buffer, const Command& command) try {
  if (names_dead_entity(command)) {
    ++skipped;
    return;
  }
  const std::span<const Entity> entity(&command.entity, 1);
  const std::span<const ComponentRef> refs = buffer.refs(command);
  switch (command.op) {
    case Command::Op::spawn:
      if (storage_.entities.occupied_count() < options_.max_entities) {
        return immediate_.spawn(entity, refs);
      }
      return reject(buffer, command,
                    too_many_entities(options_.max_entities, 1, options_.max_entities));
    case Command::Op::set:
      return immediate_.set(entity, refs);
    case Command::Op::remove:
      return immediate_.remove(entity, *refs[0].type);
    case Command::Op::relate:
      return immediate_.relate(command.entity, command.target, refs[0]);
    case Command::Op::unrelate:
      return immediate_.unrelate(command.entity, command.target, *refs[0].type);
    case Command::Op::emit:
      return events_.of(*refs[0].type)
          .emit(refs[0].record, command.entity, buffer.receipt(command));
    case Command::Op::set_timer: {
      const auto [delay, repeats] = buffer.timing(command);
      timers_.set(*refs[0].type, refs[0].record, delay, repeats, command.entity);
      return;
    }
    case Command::Op::despawn:
    case Command::Op::dropped:
      return;
  }
} catch (const Error& error) {
  if (error.code() != Error::Code::already_exists && command.op != Command::Op::set_timer) throw;
  reject(buffer, command, error);
}

}  // namespace orrery::detail
