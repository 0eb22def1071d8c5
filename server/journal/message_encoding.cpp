#include "journal/message_encoding.hpp"

#include "journal/player_encoding.hpp"

namespace orrery::server {
namespace {

using StoredEntry = stored::MessageBatch::Entry;

void store_source(const MessageBatch::Source& source, stored::MessageBatch::Source& out) {
  out.set_world(source.world);
  out.set_timeline(source.timeline);
  out.set_revision(source.revision);
  out.set_players_url(source.players_url);
}

MessageBatch::Source load_source(const stored::MessageBatch::Source& given) {
  return {given.world(), given.timeline(), given.revision(), given.players_url()};
}

template <class Verdicts, class Holder>
void store_verdicts(const Verdicts& verdicts, Holder& out) {
  for (const host::MessageVerdict& verdict : verdicts) {
    stored::MessageVerdict& encoded = *out.add_verdicts();
    encoded.set_id(verdict.id);
    encoded.set_outcome(static_cast<std::uint32_t>(verdict.outcome));
    encoded.set_reason(verdict.reason);
    encoded.set_reply(verdict.reply.data(), verdict.reply.size());
  }
}

/// Returns whether each has a known outcome.
template <class Holder, class Verdicts>
[[nodiscard]] bool load_verdicts(const Holder& given, Verdicts& out) {
  for (const stored::MessageVerdict& verdict : given.verdicts()) {
    if (verdict.outcome() - 1 >= static_cast<std::uint32_t>(Verdict::Outcome::invalid))
      return false;
    out.push_back({verdict.id(), static_cast<Verdict::Outcome>(verdict.outcome()), verdict.reason(),
                   bytes_from(verdict.reply())});
  }
  return true;
}

void store_kind(const MessageBatch::Messages& messages, StoredEntry& entry) {
  stored::MessageBatch::Messages& out = *entry.mutable_messages();
  store_source(messages.from, *out.mutable_source());
  out.set_acknowledged(messages.acknowledged);
  out.set_players_can_follow(messages.players_can_follow);
  for (const Bytes& type : messages.encoded.types) out.add_types(type.data(), type.size());
  for (const auto& [id, body] : messages.encoded.messages) {
    stored::MessageBatch::Message& message = *out.add_messages();
    message.set_id(id);
    message.set_body(body.data(), body.size());
    const auto [first, last] = messages.players.equal_range(id);
    for (auto player = first; player != last; ++player) {
      store_session(player->second, *message.add_players());
    }
  }
}

void store_kind(const MessageBatch::Verdicts& verdicts, StoredEntry& entry) {
  store_source(verdicts.from, *entry.mutable_verdicts()->mutable_source());
  store_verdicts(verdicts.verdicts, *entry.mutable_verdicts());
}

void store_kind(const MessageBatch::Suspend& suspend, StoredEntry& entry) {
  entry.set_suspend(suspend.reason);
}
void store_kind(const MessageBatch::Forget& forget, StoredEntry& entry) {
  entry.set_forget(forget.world);
}
void store_kind(const MessageBatch::Abandon& abandon, StoredEntry& entry) {
  entry.set_abandon(abandon.world);
}

void store_any(const MessageBatch::Entry& entry, StoredEntry& out) {
  std::visit([&](const auto& specific) { store_kind(specific, out); }, entry);
}

MessageBatch::Messages load_messages(const stored::MessageBatch::Messages& given) {
  MessageBatch::Messages messages{.from = load_source(given.source()),
                                  .acknowledged = given.acknowledged(),
                                  .players_can_follow = given.players_can_follow()};
  for (const std::string& type : given.types()) messages.encoded.types.push_back(bytes_from(type));
  for (const stored::MessageBatch::Message& message : given.messages()) {
    messages.encoded.messages.push_back({message.id(), bytes_from(message.body())});
    for (const stored::Players::Session& session : message.players()) {
      messages.players.emplace(message.id(), load_session(session));
    }
  }
  return messages;
}

std::optional<MessageBatch::Entry> load_any(const StoredEntry& given) {
  if (given.has_messages()) return load_messages(given.messages());
  if (given.has_suspend()) return MessageBatch::Suspend{given.suspend()};
  if (given.has_forget()) return MessageBatch::Forget{given.forget()};
  if (given.has_abandon()) return MessageBatch::Abandon{given.abandon()};
  MessageBatch::Verdicts verdicts{load_source(given.verdicts().source())};
  if (!given.has_verdicts() || !load_verdicts(given.verdicts(), verdicts.verdicts)) {
    return std::nullopt;
  }
  return verdicts;
}

}  // namespace

std::string encode_entry(const MessageBatch::Entry& entry) {
  StoredEntry out;
  store_any(entry, out);
  return out.SerializeAsString();
}

std::optional<MessageBatch::Entry> decode_entry(const std::string& bytes) {
  StoredEntry given;
  return given.ParseFromString(bytes) ? load_any(given) : std::nullopt;
}

void store_batch(const MessageBatch& batch, stored::MessageBatch& out) {
  for (const MessageBatch::Entry& entry : batch.entries) store_any(entry, *out.add_entries());
}

std::optional<MessageBatch> load_batch(const stored::MessageBatch& given) {
  MessageBatch batch;
  for (const StoredEntry& encoded : given.entries()) {
    std::optional<MessageBatch::Entry> entry = load_any(encoded);
    if (!entry) return std::nullopt;
    batch.entries.push_back(*std::move(entry));
  }
  return batch;
}

void store_messaging(const SavedMessaging& messaging, stored::Messaging& out) {
  out.set_name(messaging.name);
  out.set_suspension(messaging.suspension);
  for (const auto& [world, peer] : messaging.peers) {
    stored::Messaging::Peer& encoded = *out.add_peers();
    store_source({world, peer.timeline, peer.revision, peer.players_url},
                 *encoded.mutable_source());
    encoded.set_received(peer.received);
    encoded.set_heard_at(peer.heard_at);
    store_verdicts(peer.verdicts, encoded);
  }
  for (const SavedMessaging::Waiting& waiting : messaging.waiting) {
    stored::Messaging::Waiting& encoded = *out.add_waiting();
    encoded.set_world(waiting.world);
    encoded.set_id(waiting.id);
    encoded.set_arrival(waiting.arrival);
    for (const auto& [account, entity] : waiting.players) {
      stored::Messaging::Player& player = *encoded.add_players();
      player.set_account(account);
      player.set_entity(entity.id());
    }
  }
}

std::optional<SavedMessaging> load_messaging(const stored::Messaging& given) {
  SavedMessaging messaging{given.name(), given.suspension(), {}, {}};
  for (const stored::Messaging::Peer& encoded : given.peers()) {
    const stored::MessageBatch::Source& source = encoded.source();
    Peer& peer = messaging.peers[source.world()] = {.timeline = source.timeline(),
                                                    .revision = source.revision(),
                                                    .players_url = source.players_url(),
                                                    .received = encoded.received(),
                                                    .heard_at = encoded.heard_at()};
    if (!load_verdicts(encoded, peer.verdicts)) return std::nullopt;
  }
  for (const stored::Messaging::Waiting& encoded : given.waiting()) {
    messaging.waiting.push_back({encoded.world(), encoded.id(), encoded.arrival()});
    for (const stored::Messaging::Player& player : encoded.players()) {
      messaging.waiting.back().players.push_back({player.account(), Entity(player.entity())});
    }
  }
  return messaging;
}

}  // namespace orrery::server
