#include "image/message_image.hpp"

#include <array>

#include "image/group_image.hpp"
#include "schema/errors.hpp"

namespace orrery::detail {
namespace {

void claim_handles(WorldCore& core, const EntityGroup& group) {
  EntityIndex& entities = core.storage.entities;
  if (entities.occupied_count() + group.members.size() > core.options.max_entities) {
    throw limit_exceeded("with those in transit, it has more entities than the limit of " +
                         std::to_string(core.options.max_entities) + " (max_entities)");
  }
  for (const EntityGroup::Member& member : group.members) {
    require_well_formed(entities.claim(member.entity), "an entity has no slot of its own");
    entities.hide(member.entity);
  }
  for (const EntityGroup::Timer& timer : group.timers) {
    const TimerStore& timers = core.storage.timers;
    require_well_formed(timer.id <= TimerId{timers.last_id} && timers.find(timer.id) == nullptr,
                        "a timer has no id of its own");
  }
}

void restore_outgoing(WorldCore& core, ImageReader& in, const std::string& world,
                      const ReadValue& read_value) {
  const auto id = in.get<host::MessageId>();
  const auto sender = in.get<Entity>();
  const auto wall_time = in.get<double>();
  std::optional<Value> value = read_value();
  EntityGroup group = read_group(in, read_value);
  if (!value && group.members.empty()) return;
  if (!value) {
    throw failed_precondition("a hand-off to " + quote(world) +
                              " has no verdict yet, so the type of its message must stay");
  }
  const Outbox::Queue* const queue = core.outbox.find(world);
  require_well_formed(is_message(value->type()) && id <= core.outbox.last_id &&
                          (queue == nullptr || queue->messages.back().id < id),
                      "a message has no type or no id of its own");
  claim_handles(core, group);
  const std::size_t bytes = message_bytes(*value, group);
  core.outbox.restore(world, {id, sender, wall_time, *std::move(value), std::move(group), bytes});
}

void restore_waiting_link(WorldCore& core, ImageReader& in, const ReadValue& read_value) {
  const auto [end, source, target] = in.get<std::array<Entity, 3>>();
  std::optional<Value> value = read_value();
  if (!value) return;
  require_well_formed(is_relation(value->type()) && core.storage.entities.held(end),
                      "a link waits for no entity in transit");
  core.outbox.waiting_links.emplace(end, EntityGroup::Link{source, target, *std::move(value)});
}

}  // namespace

void flag_types_in_messages(const WorldCore& core, std::span<std::uint8_t> has_values) {
  const auto flag = [&](const Value& value) { has_values[value.type().id()] = 1; };
  for (const auto& [world, queue] : core.outbox.queues()) {
    for (const OutgoingMessage& message : queue.messages) {
      flag(message.value);
      message.group.each_value(flag);
    }
  }
  for (const auto& [end, link] : core.outbox.waiting_links) flag(link.value);
  for (const auto& [arrival, message] : core.incoming.waiting) message.group.each_value(flag);
}

void save_messages(const WorldCore& core, ImageWriter& out) {
  const WriteValue write_value = [&](const Value& value) {
    out.type(value.type());
    out.records(value.type(), {{value.record()}});
  };
  out.put(core.outbox.last_id);
  out.count(core.outbox.queues().size());
  for (const auto& [world, queue] : core.outbox.queues()) {
    out.text(world);
    out.count(queue.messages.size());
    for (const OutgoingMessage& message : queue.messages) {
      out.put(message.id);
      out.put(message.sender);
      out.put(message.wall_time);
      write_value(message.value);
      write_group(out, message.group, write_value, OuterLinks::kept);
    }
  }
  out.count(core.outbox.waiting_links.size());
  for (const auto& [end, link] : core.outbox.waiting_links) {
    for (const Entity entity : {end, link.source, link.target}) out.put(entity);
    write_value(link.value);
  }
  out.count(core.incoming.waiting.size());
  for (const auto& [arrival, message] : core.incoming.waiting) {
    out.put(arrival);
    out.text(message.from);
    out.type(*message.type);
    write_group(out, message.group, write_value, OuterLinks::kept);
  }
}

void restore_messages(WorldCore& core, ImageReader& in, Migration& migration) {
  const ReadValue read_value = [&]() -> std::optional<Value> {
    const std::optional<Patch> patch = migration.read(in, migration.mapping(in), 1);
    return patch ? std::optional(value_in(*patch, 0)) : std::nullopt;
  };
  core.outbox.last_id = in.get<host::MessageId>();
  for (std::size_t worlds = in.count(8); worlds > 0; --worlds) {
    const std::string world = in.text();
    for (std::size_t left = in.count(32); left > 0; --left) {
      restore_outgoing(core, in, world, read_value);
    }
  }
  for (std::size_t left = in.count(28); left > 0; --left)
    restore_waiting_link(core, in, read_value);
  for (std::size_t left = in.count(20); left > 0; --left) {
    const auto arrival = in.get<std::uint64_t>();
    IncomingMessage message{in.text(), migration.mapping(in).target, read_group(in, read_value)};
    if (message.type == nullptr) continue;
    require_well_formed(is_message(*message.type), "a message is no event");
    core.incoming.waiting.emplace(arrival, std::move(message));
  }
}

}  // namespace orrery::detail
