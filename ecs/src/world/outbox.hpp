#pragma once

#include <cstddef>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "orrery/host/messages.hpp"
#include "orrery/world_options.hpp"
#include "storage/storage.hpp"
#include "world/entity_group.hpp"

namespace orrery::detail {

/// A message that this world has sent.
struct OutgoingMessage {
  host::MessageId id;
  /// The sender of its Answer.
  Entity sender;
  double wall_time;
  Value value;
  /// It has no members unless this is a hand-off.
  EntityGroup group{};
  std::size_t bytes = 0;
};

/// Holds the messages for other worlds until their verdicts. While it has a hand-off, no other
/// entity can take the handles or the unique keys of the entities in it.
class Outbox {
 public:
  struct Queue {
    std::deque<OutgoingMessage> messages;
    std::size_t bytes = 0;
  };
  using Queues = std::map<std::string, Queue, std::less<>>;

  Outbox(Storage& storage, const WorldOptions& options) : storage_(storage), options_(options) {}

  /// No queue is empty.
  [[nodiscard]] const Queues& queues() const { return queues_; }
  /// Returns null if no message waits for the world.
  [[nodiscard]] const Queue* find(std::string_view world) const;
  /// A world's messages may take an eighth of the space that is free, so that any number of worlds
  /// which are down leave room for the others.
  [[nodiscard]] std::size_t room_for(std::string_view world) const;

  /// Adds a message that an image held. Its members' slots must look dead.
  void restore(std::string_view world, OutgoingMessage message);
  /// Adds a message of the open transaction, which must then despawn its members.
  void push(std::string_view world, OutgoingMessage message);
  /// Removes a message, if it is there. The caller must revive or free its members' slots.
  [[nodiscard]] std::optional<OutgoingMessage> take(std::string_view world, host::MessageId id);

  [[nodiscard]] bool has_uncommitted() const { return !uncommitted_.empty(); }
  /// Call it after the undo log's commit.
  void commit();
  void roll_back();

  /// Gives a timer that is due at once to an entity that the running tick has handed off. Returns
  /// false if the tick has not.
  bool send_along(Entity owner, const Value& event);

  /// Prepares the return of a group that `take` gave. It gains the links that have waited for it,
  /// and its links to entities that are still in transit start to wait for those.
  void exchange_links(EntityGroup& group);

  host::MessageId last_id = 0;
  /// The links that could not come back with one end, by the end that was still in transit.
  std::multimap<Entity, EntityGroup::Link> waiting_links;
  /// Those of the running or the latest tick.
  host::Departures departures;

 private:
  void set_held(const EntityGroup& group, bool held);

  Storage& storage_;
  const WorldOptions& options_;
  Queues queues_;
  std::size_t bytes_ = 0;
  /// The destination and the id of each message of the open transaction.
  std::vector<std::pair<std::string, host::MessageId>> uncommitted_;
};

/// Returns what a message counts for against the limits, which is more than its encoding takes.
/// Journals depend on the result.
[[nodiscard]] std::size_t message_bytes(const Value& value, const EntityGroup& group);

}  // namespace orrery::detail
