#include "state/messaging.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <orrery/app.hpp>
#include <orrery/host/player_rules.hpp>
#include <orrery/host/quote.hpp>

namespace orrery::server {

// Other worlds know a message by its sender's name, so they would take a repeat for a new one.
void Messaging::take_name(const std::string& name) {
  if (name.empty() || name == state_.name) return;
  if (state_.name.empty()) {
    first_named_in_ = stamp_.timeline;
    state_.name = name;
  } else if (state_.suspension.empty()) {
    state_.suspension = fmt::format("its name has changed from {} to {}", host::quote(state_.name),
                                    host::quote(name));
  }
}

void Messaging::apply(App& app, const MessageBatch& batch) {
  for (const MessageBatch::Entry& entry : batch.entries) {
    std::visit([&](const auto& specific) { apply(app, specific); }, entry);
  }
}

Peer& Messaging::hear_from(const MessageBatch::Source& source) {
  if (!state_.peers.contains(source.world)) forget_oldest_peers();
  Peer& peer = state_.peers[source.world];
  peer.heard_at = stamp_.revision;
  if (source.revision < peer.revision) return peer;
  peer.timeline = source.timeline;
  peer.revision = source.revision;
  peer.players_url = source.players_url;
  return peer;
}

// Sorting them all for each new peer would be slow, so this acts only at every thousandth.
void Messaging::forget_oldest_peers() {
  constexpr std::size_t step = 1000;
  std::map<std::string, Peer>& peers = state_.peers;
  if (peers.size() < max_settled_peers + step || peers.size() % step != 0) return;
  std::vector<std::pair<std::uint64_t, std::string>> by_age;
  by_age.reserve(peers.size());
  for (const auto& [world, peer] : peers) by_age.emplace_back(peer.heard_at, world);
  std::ranges::sort(by_age);
  for (const auto& [heard_at, world] : std::span(by_age).first(peers.size() - max_settled_peers)) {
    if (peers.at(world).verdicts.empty() || peers.size() > max_peers) peers.erase(world);
  }
}

void Messaging::apply(App& app, const MessageBatch::Messages& given) {
  Peer& peer = hear_from(given.from);
  while (!peer.verdicts.empty() && peer.verdicts.front().id <= given.acknowledged) {
    peer.verdicts.pop_front();
  }
  host::EncodedMessages fresh{given.encoded.types, {}};
  std::map<host::MessageId, std::string> refusals;
  const std::size_t first = state_.waiting.size();
  for (const host::EncodedMessages::Message& message : given.encoded.messages) {
    if (message.id <= peer.received) continue;
    peer.received = message.id;
    fresh.messages.push_back(message);
    state_.waiting.push_back({given.from.world, message.id});
    std::string refusal = expect_players(app, given, state_.waiting.back());
    if (!refusal.empty()) refusals.emplace(message.id, std::move(refusal));
  }
  auto waiting = state_.waiting.begin() + static_cast<std::ptrdiff_t>(first);
  for (host::Delivery& delivery : host::deliver_messages(app, given.from.world, fresh, refusals)) {
    (waiting++)->arrival = delivery.arrival;
    receipts_.push_back(std::move(delivery.receipt));
  }
}

std::string Messaging::expect_players(const App& app, const MessageBatch::Messages& given,
                                      SavedMessaging::Waiting& waiting) {
  const auto refusal = [&](std::string_view why) {
    return fmt::format("the world {} {}", host::quote(state_.name), why);
  };
  const auto [first, last] = given.players.equal_range(waiting.id);
  for (const auto& [id, session] : std::ranges::subrange(first, last)) {
    if (host::player_rules(app).connect == nullptr) return refusal("takes no players");
    if (!given.players_can_follow) {
      return refusal("has no address for players (--players-listen, --players-advertise)");
    }
    if (!players_.expect(session)) return refusal("has a session for this account, or suspends it");
    waiting.players.push_back({session.account, session.entity});
  }
  return {};
}

void Messaging::apply(App& app, const MessageBatch::Verdicts& given) {
  hear_from(given.from);
  for (const host::MessageVerdict& verdict : given.verdicts) answer(app, given.from.world, verdict);
}

void Messaging::answer(App& app, const std::string& world, const host::MessageVerdict& verdict) {
  const host::Answered answered = host::answer_message(app, world, verdict);
  if (answered == host::Answered::nothing) return;
  ++report_.answered[verdict.outcome];
  if (verdict.outcome == Verdict::Outcome::invalid) report_.misfit = verdict.reason;
  if (answered != host::Answered::hand_off) return;
  const bool accepted = verdict.outcome == Verdict::Outcome::accepted;
  ++(accepted ? report_.departed : report_.returned);
  accepted ? players_.move_on(verdict.id, world) : players_.come_back(app, verdict.id);
}

// Only a claim makes a new name final, so that a world which gets its old one back loses nothing.
void Messaging::apply(App& app, const MessageBatch::Suspend& suspend) {
  state_.suspension = suspend.reason;
  const std::string& name = app.world().name();
  if (!suspend.reason.empty() || name.empty() || name == state_.name) return;
  state_.name = name;
  // The messages that wait for the new name may have lower ids than those taken under the old.
  for (auto& [world, peer] : state_.peers) {
    peer.received = 0;
    peer.verdicts.clear();
  }
  for (SavedMessaging::Waiting& waiting : state_.waiting) waiting.world.clear();
}

// The world may use the same ids again, so it must get no verdict of an earlier message.
void Messaging::apply(App& /*app*/, const MessageBatch::Forget& forget) {
  state_.peers.erase(forget.world);
  for (SavedMessaging::Waiting& waiting : state_.waiting) {
    if (waiting.world == forget.world) waiting.world.clear();
  }
}

void Messaging::apply(App& app, const MessageBatch::Abandon& abandon) {
  const std::string reason = "an operator has given up on the world " + host::quote(abandon.world);
  for (std::size_t left = app.world().unanswered(abandon.world); left > 0; --left) {
    const host::MessageId oldest = host::answered_through(app, abandon.world) + 1;
    answer(app, abandon.world, {oldest, Verdict::Outcome::failed, reason});
  }
}

void Messaging::end_tick(const App& app) {
  for (std::size_t i = 0; i < receipts_.size(); ++i) {
    conclude(app, state_.waiting[i], receipts_[i].verdict().value());
  }
  receipts_.clear();
  state_.waiting.clear();
}

void Messaging::conclude(const App& app, const SavedMessaging::Waiting& waiting,
                         const Verdict& verdict) {
  ++report_.received[verdict.outcome];
  if (verdict.outcome == Verdict::Outcome::invalid) report_.misfit = verdict.reason;
  if (const auto peer = state_.peers.find(waiting.world); peer != state_.peers.end()) {
    peer->second.verdicts.push_back(host::encode_verdict(app, waiting.id, verdict));
  }
  const auto arrival = host::arrivals(app).find(waiting.arrival);
  if (arrival == host::arrivals(app).end()) {
    for (const SavedMessaging::Player& player : waiting.players)
      players_.turn_back(player.account, waiting.world);
    return;
  }
  ++report_.arrived;
  for (const auto& [account, entity] : waiting.players) {
    const auto handle = arrival->second.find(entity);
    players_.arrive(account, handle == arrival->second.end() ? Entity{} : handle->second);
  }
}

const Peer* Messaging::find(const std::string& world) const {
  const auto found = state_.peers.find(world);
  return found == state_.peers.end() ? nullptr : &found->second;
}

}  // namespace orrery::server
