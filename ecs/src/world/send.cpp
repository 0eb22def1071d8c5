// The calls of Transaction and World that concern other worlds.

#include <algorithm>

#include "orrery/host/world_names.hpp"
#include "schema/digest.hpp"
#include "schema/errors.hpp"
#include "world/world_core.hpp"

namespace orrery {
namespace {

using detail::WorldCore;

void require_destination(const Transaction& tx, std::string_view world) {
  const WorldOptions& options = tx.options();
  if (options.name.empty()) tx.refuse("this world has no name, so it can reach no other");
  if (world == options.name) tx.refuse(host::quote(world) + " is this world");
  const auto matches = [&](const std::string& known) { return host::matches_world(known, world); };
  if (std::ranges::any_of(options.other_worlds, matches)) return;
  tx.refuse("there is no world named " + host::quote(world) +
            host::suggestion(world, options.other_worlds));
}

void require_room(const Transaction& tx, std::string_view world,
                  const detail::OutgoingMessage& message) {
  const WorldCore& core = WorldCore::of(tx);
  if (message.bytes > host::max_message_bytes) {
    tx.refuse("this " + message.value.type().name() + " takes " + std::to_string(message.bytes) +
              " bytes, and a message may take " + std::to_string(host::max_message_bytes));
  }
  if (core.storage.timers.size() >= core.options.max_timers) {
    tx.refuse("an answer needs a timer, and there are " +
              std::to_string(core.storage.timers.size()) + ", which is the limit (max_timers)");
  }
  const std::size_t room = core.outbox.room_for(world);
  if (message.bytes <= room) return;
  if (core.outbox.find(world) != nullptr) {
    tx.refuse("too many messages wait for the world " + host::quote(world));
  }
  tx.refuse("this " + message.value.type().name() + " takes " + std::to_string(message.bytes) +
            " bytes, and the outbox has room for " + std::to_string(room) + " for each world");
}

/// Returns the entity with all that cascades from it.
std::vector<Entity> entities_to_hand_off(WorldCore& core, Entity entity) {
  if (!core.mutations.applies_immediately()) {
    throw detail::failed_precondition(
        "cannot hand off inside a query's loop, where a despawn would have to wait; collect the "
        "entities first");
  }
  if (!core.storage.entities.alive(entity)) throw detail::not_alive(entity);
  return core.mutations.with_cascades(entity);
}

}  // namespace

void Transaction::send_record(std::string_view world, const Type& type, const void* record,
                              const Entity* handed_off) {
  WorldCore& core = WorldCore::of(*this);
  if (!core.transactions.open()) {
    throw detail::failed_precondition("only a handler can send to another world");
  }
  require_destination(*this, world);
  detail::OutgoingMessage message{core.outbox.last_id + 1, handed_off ? *handed_off : sender(),
                                  core.tick.wall_time, Value(type, record)};
  std::vector<Entity> entities;
  if (handed_off != nullptr) {
    entities = entities_to_hand_off(core, *handed_off);
    message.group = detail::copy_group(core, entities);
  }
  message.bytes = detail::message_bytes(message.value, message.group);
  require_room(*this, world, message);
  detail::digest_write(detail::WriteDigest::Op::send, detail::digest(world), type, record);
  core.outbox.push(world, std::move(message));
  if (!entities.empty()) despawn_many(entities);
}

const std::string& World::name() const { return core_->options.name; }

bool World::in_transit(Entity entity) const { return storage_->entities.held(entity); }

std::size_t World::unanswered(std::string_view world) const {
  const detail::Outbox::Queue* const queue = core_->outbox.find(world);
  return queue == nullptr ? 0 : queue->messages.size();
}

}  // namespace orrery
