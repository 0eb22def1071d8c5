#include "world/outbox.hpp"

#include <algorithm>

#include "storage/uniqueness.hpp"

namespace orrery::detail {
namespace {

template <class Messages>
auto find_message(Messages& messages, host::MessageId id) {
  const auto found = std::ranges::lower_bound(messages, id, {}, &OutgoingMessage::id);
  return found != messages.end() && found->id == id ? found : messages.end();
}

}  // namespace

std::size_t message_bytes(const Value& value, const EntityGroup& group) {
  constexpr std::size_t overhead_bytes = 64;
  std::size_t bytes = overhead_bytes * (1 + group.members.size());
  const auto add = [&](const Value& part) {
    const Layout& layout = part.type().layout();
    bytes += overhead_bytes + layout.field_bytes() + layout.owned_bytes(part.record());
  };
  add(value);
  group.each_value(add);
  return bytes;
}

const Outbox::Queue* Outbox::find(std::string_view world) const {
  const auto found = queues_.find(world);
  return found == queues_.end() ? nullptr : &found->second;
}

std::size_t Outbox::room_for(std::string_view world) const {
  const Queue* const queue = find(world);
  const std::size_t share =
      (options_.max_outbox_bytes - std::min(bytes_, options_.max_outbox_bytes)) / 8;
  return share - std::min(queue == nullptr ? 0 : queue->bytes, share);
}

void Outbox::restore(std::string_view world, OutgoingMessage message) {
  auto place = queues_.find(world);
  if (place == queues_.end()) place = queues_.emplace(world, Queue()).first;
  set_held(message.group, true);
  place->second.bytes += message.bytes;
  bytes_ += message.bytes;
  place->second.messages.push_back(std::move(message));
}

void Outbox::push(std::string_view world, OutgoingMessage message) {
  uncommitted_.emplace_back(world, last_id = message.id);
  restore(world, std::move(message));
}

std::optional<OutgoingMessage> Outbox::take(std::string_view world, host::MessageId id) {
  const auto place = queues_.find(world);
  if (place == queues_.end()) return std::nullopt;
  Queue& queue = place->second;
  const auto found = find_message(queue.messages, id);
  if (found == queue.messages.end()) return std::nullopt;
  OutgoingMessage message = std::move(*found);
  queue.messages.erase(found);
  queue.bytes -= message.bytes;
  bytes_ -= message.bytes;
  if (queue.messages.empty()) queues_.erase(place);
  set_held(message.group, false);
  return message;
}

void Outbox::exchange_links(EntityGroup& group) {
  for (const EntityGroup::Member& member : group.members) {
    const auto [first, last] = waiting_links.equal_range(member.entity);
    for (auto link = first; link != last; ++link) group.links.push_back(std::move(link->second));
    waiting_links.erase(first, last);
  }
  for (const EntityGroup::Link& link : group.links) {
    for (const Entity end : {link.source, link.target}) {
      if (storage_.entities.held(end)) waiting_links.emplace(end, link);
    }
  }
}

void Outbox::set_held(const EntityGroup& group, bool held) {
  for (const EntityGroup::Member& member : group.members) {
    storage_.entities.set_held(member.entity, held);
    for (const Value& component : member.components) set_keys_held(storage_, component, held);
  }
}

// A dead entity's sparse values usually wait for the reclaimer, but these handles may come alive
// again, and must not find them.
void Outbox::commit() {
  for (const auto& [world, id] : uncommitted_) {
    for (const EntityGroup::Member& member :
         find_message(find(world)->messages, id)->group.members) {
      departures[id].push_back(member.entity);
      for (const Value& component : member.components) {
        if (is_sparse(component.type())) storage_.remove_sparse(member.entity, component.type());
      }
    }
  }
  uncommitted_.clear();
}

bool Outbox::send_along(Entity owner, const Value& event) {
  const auto departure = std::ranges::find_if(
      departures, [&](const auto& entry) { return std::ranges::count(entry.second, owner) != 0; });
  if (departure == departures.end()) return false;
  for (auto& [world, queue] : queues_) {
    const auto message = find_message(queue.messages, departure->first);
    if (message == queue.messages.end()) continue;
    message->group.timers.push_back({TimerId{++storage_.timers.last_id}, owner, 0, 0, event});
    const std::size_t added = message_bytes(message->value, message->group) - message->bytes;
    message->bytes += added;
    queue.bytes += added;
    bytes_ += added;
  }
  return true;
}

void Outbox::roll_back() {
  for (; !uncommitted_.empty(); uncommitted_.pop_back()) {
    std::ignore = take(uncommitted_.back().first, last_id--);
  }
}

}  // namespace orrery::detail
