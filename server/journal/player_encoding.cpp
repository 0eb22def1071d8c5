#include "journal/player_encoding.hpp"

#include <set>
#include <span>

namespace orrery::server {
namespace {

void store_entry(const PlayerBatch::Join& join, stored::PlayerBatch::Entry& entry) {
  stored::PlayerBatch::Join& out = *entry.mutable_join();
  out.set_account(join.identity.account);
  out.set_guest(join.identity.guest);
  for (const auto& [name, value] : join.identity.claims) {
    stored::PlayerBatch::Claim& claim = *out.add_claims();
    claim.set_name(name);
    claim.set_value(value);
  }
  out.set_stream(join.stream);
  out.set_acknowledged(join.acknowledged);
  out.set_new_stream(join.new_stream);
}

void store_entry(const PlayerBatch::Input& input, stored::PlayerBatch::Entry& entry) {
  stored::PlayerBatch::Input& out = *entry.mutable_input();
  out.set_stream(input.stream);
  out.set_sequence(input.sequence);
  out.set_acknowledged(input.acknowledged);
  out.set_type(input.type);
  out.set_value(input.value.data(), input.value.size());
  out.set_stale(input.stale);
}

void store_entry(const PlayerBatch::Leave& leave, stored::PlayerBatch::Entry& entry) {
  stored::PlayerBatch::Leave& out = *entry.mutable_leave();
  out.set_account(leave.account);
  out.set_kicked(leave.kicked);
  out.set_reason(leave.reason);
}

PlayerBatch::Join load_join(const stored::PlayerBatch::Join& given) {
  PlayerBatch::Join join{
      {given.account(), given.guest()}, given.stream(), given.acknowledged(), given.new_stream()};
  for (const auto& claim : given.claims()) join.identity.claims[claim.name()] = claim.value();
  return join;
}

}  // namespace

Bytes bytes_from(const std::string& text) {
  const std::span bytes = std::as_bytes(std::span(text));
  return {bytes.begin(), bytes.end()};
}

void store_session(const PlayerSession& session, stored::Players::Session& out) {
  out.set_account(session.account);
  out.set_stream(session.stream);
  out.set_phase(static_cast<std::uint32_t>(session.phase));
  out.set_entity(session.entity.id());
  out.set_sequence(session.sequence);
  out.set_settled(session.settled);
  out.set_end_number(session.end_number);
  out.set_hand_off(session.hand_off);
  out.set_leaving(static_cast<std::uint32_t>(session.leaving));
  out.set_moved_to(session.moved_to);
  for (const PlayerVerdict& verdict : session.verdicts) {
    stored::Players::Verdict& kept = *out.add_verdicts();
    kept.set_sequence(verdict.sequence);
    kept.set_outcome(static_cast<std::uint32_t>(verdict.outcome));
    kept.set_reason(verdict.reason);
    kept.set_reply(verdict.reply.data(), verdict.reply.size());
    kept.set_reply_layout(verdict.reply_layout);
  }
}

PlayerSession load_session(const stored::Players::Session& given) {
  PlayerSession session{.account = given.account(),
                        .stream = given.stream(),
                        .phase = static_cast<PlayerSession::Phase>(given.phase()),
                        .entity = Entity(given.entity()),
                        .sequence = given.sequence(),
                        .settled = given.settled(),
                        .end_number = given.end_number(),
                        .hand_off = given.hand_off(),
                        .leaving = static_cast<PlayerSession::Leaving>(given.leaving()),
                        .moved_to = given.moved_to()};
  for (const stored::Players::Verdict& kept : given.verdicts()) {
    session.verdicts.push_back({kept.sequence(), static_cast<Verdict::Outcome>(kept.outcome()),
                                kept.reason(), bytes_from(kept.reply()), kept.reply_layout()});
  }
  return session;
}

void store_batch(const PlayerBatch& batch, stored::PlayerBatch& out) {
  for (const PlayerBatch::Entry& entry : batch.entries) {
    std::visit([&](const auto& specific) { store_entry(specific, *out.add_entries()); }, entry);
  }
}

std::optional<PlayerBatch> load_batch(const stored::PlayerBatch& given) {
  PlayerBatch batch;
  for (const stored::PlayerBatch::Entry& entry : given.entries()) {
    if (entry.has_join()) {
      batch.entries.emplace_back(load_join(entry.join()));
    } else if (entry.has_input()) {
      const stored::PlayerBatch::Input& input = entry.input();
      batch.entries.emplace_back(PlayerBatch::Input{input.stream(), input.sequence(),
                                                    input.acknowledged(), input.type(),
                                                    bytes_from(input.value()), input.stale()});
    } else if (entry.has_leave()) {
      const stored::PlayerBatch::Leave& leave = entry.leave();
      batch.entries.emplace_back(
          PlayerBatch::Leave{leave.account(), leave.kicked(), leave.reason()});
    } else {
      return std::nullopt;
    }
  }
  return batch;
}

void store_players(const SavedPlayers& players, stored::Players& out) {
  for (const PlayerSession& session : players.sessions) store_session(session, *out.add_sessions());
  for (const SavedPlayers::Waiting& waiting : players.waiting) {
    stored::Players::Waiting& encoded = *out.add_waiting();
    encoded.set_stream(waiting.stream);
    encoded.set_sequence(waiting.sequence);
    encoded.set_has_receipt(waiting.has_receipt);
  }
  for (const auto& [timeline, tick] : players.timelines) {
    stored::Players::TimelineEnd& encoded = *out.add_timelines();
    encoded.set_timeline(timeline);
    encoded.set_tick(tick);
  }
}

std::optional<SavedPlayers> load_players(const stored::Players& given) {
  SavedPlayers players;
  std::set<std::string_view> accounts;
  std::set<std::uint64_t> end_numbers;
  for (const stored::Players::Session& session : given.sessions()) {
    constexpr auto ended = static_cast<std::uint32_t>(PlayerSession::Phase::ended);
    const std::uint64_t number = session.end_number();
    const bool fits = session.phase() == ended ? number != 0 && end_numbers.insert(number).second
                                               : session.phase() < ended && number == 0;
    if (!fits || !accounts.insert(session.account()).second) return std::nullopt;
    players.sessions.push_back(load_session(session));
  }
  for (const stored::Players::Waiting& waiting : given.waiting()) {
    players.waiting.push_back({waiting.stream(), waiting.sequence(), waiting.has_receipt()});
  }
  for (const auto& end : given.timelines()) {
    players.timelines.push_back({end.timeline(), end.tick()});
  }
  return players;
}

}  // namespace orrery::server
