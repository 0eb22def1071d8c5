// How a player's session goes along with its entity to another world.

#include <algorithm>

#include "state/player_sessions.hpp"

namespace orrery::server {

void PlayerSessions::follow_departures(const App& app) {
  if (by_entity_.empty()) return;
  for (const auto& [hand_off, entities] : host::departures(app)) {
    for (const Entity entity : entities) {
      for (const std::string& account : controllers_of(entity)) {
        sessions_.at(account).hand_off = hand_off;
        by_hand_off_.emplace(hand_off, account);
      }
    }
  }
}

std::vector<PlayerSession> PlayerSessions::leaving_with(host::MessageId hand_off) const {
  std::vector<PlayerSession> leaving;
  for (auto next = by_hand_off_.lower_bound({hand_off, ""});
       next != by_hand_off_.end() && next->first == hand_off; ++next) {
    PlayerSession& session = leaving.emplace_back(sessions_.at(next->second));
    // The other world could not give the missing verdicts, so the client must not resume there.
    if (session.settled != session.sequence) session.stream = (session.stream + 2) | 1;
  }
  return leaving;
}

PlayerSession* PlayerSessions::take_next_in_transit(host::MessageId hand_off) {
  const auto next = by_hand_off_.lower_bound({hand_off, ""});
  if (next == by_hand_off_.end() || next->first != hand_off) return nullptr;
  PlayerSession& session = sessions_.at(next->second);
  by_hand_off_.erase(next);
  session.hand_off = 0;
  return &session;
}

void PlayerSessions::move_on(host::MessageId hand_off, const std::string& world) {
  while (PlayerSession* const session = take_next_in_transit(hand_off)) {
    report_.ended.push_back({session->account, PlayerReport::Ended::Cause::moved, world});
    end_as_moved(*session, world);
  }
}

void PlayerSessions::end_as_moved(PlayerSession& session, const std::string& world) {
  session.leaving = PlayerSession::Leaving::no;
  session.moved_to = world;
  session.verdicts.clear();
  end(session);
}

void PlayerSessions::come_back(App& app, host::MessageId hand_off) {
  while (PlayerSession* const session = take_next_in_transit(hand_off)) {
    report_.returned.push_back(session->account);
    finish_leaving(app, *session);
  }
}

void PlayerSessions::finish_leaving(App& app, PlayerSession& session) {
  using Leaving = PlayerSession::Leaving;
  if (session.leaving == Leaving::no || session.hand_off != 0) return;
  disconnect(app, session, std::exchange(session.leaving, Leaving::no) == Leaving::kicked);
}

bool PlayerSessions::expect(const PlayerSession& arriving) {
  const auto is_ahead = [&](const PlayerVerdict& verdict) {
    return verdict.sequence > arriving.sequence;
  };
  if (arriving.stream == 0 || std::ranges::any_of(arriving.verdicts, is_ahead)) return false;
  const PlayerSession* const known = find(arriving.account);
  const PlayerSession* const on_stream = find(arriving.stream);
  if ((known != nullptr && known->phase != PlayerSession::Phase::ended) ||
      (on_stream != nullptr && on_stream != known) || crashes_.is_suspended(arriving.account)) {
    return false;
  }
  if (known != nullptr) forget(*known);
  by_stream_[arriving.stream] = &(sessions_[arriving.account] = {.account = arriving.account,
                                                                 .stream = arriving.stream,
                                                                 .sequence = arriving.sequence,
                                                                 .settled = arriving.sequence,
                                                                 .verdicts = arriving.verdicts,
                                                                 .leaving = arriving.leaving});
  return true;
}

void PlayerSessions::arrive(const std::string& account, Entity entity) {
  PlayerSession& session = sessions_.at(account);
  session.phase = PlayerSession::Phase::playing;
  set_entity(session, entity);
  report_.arrived.push_back(account);
}

// The client may yet come here, if it has missed an earlier move.
void PlayerSessions::turn_back(const std::string& account, const std::string& world) {
  report_.ended.push_back(
      {account, PlayerReport::Ended::Cause::unable, "this account is in another world"});
  end_as_moved(sessions_.at(account), world);
}

}  // namespace orrery::server
