#include "state/player_sessions.hpp"

#include <algorithm>
#include <orrery/app.hpp>
#include <orrery/host/player_rules.hpp>
#include <orrery/packed.hpp>

#include "base/status.hpp"
#include "state/field_json.hpp"
#include "state/packed_value.hpp"

namespace orrery::server {
namespace {

using SessionPhase = PlayerSession::Phase;

constexpr std::size_t max_known_timelines = 16;

Value connect_input(const Type& type, const Identity& identity) {
  PackedWriter claims;
  claims.count(identity.claims.size());
  for (const auto& [name, claim] : identity.claims) claims.value(name).value(claim);
  Value connect(type);
  connect.set("account", identity.account);
  connect.set("guest", identity.guest);
  connect.set("claims", claims.finish());
  return connect;
}

/// An exception's text is for the developer, and may show what is hidden from the player.
std::string reason_for_player(const Verdict& verdict) {
  if (verdict.outcome == Verdict::Outcome::failed) return "the game failed to handle this";
  if (verdict.outcome == Verdict::Outcome::unread) return "the game does not handle this now";
  return verdict.reason;
}

void drop_acknowledged(PlayerSession& session, std::uint64_t acknowledged) {
  std::erase_if(session.verdicts,
                [&](const PlayerVerdict& verdict) { return verdict.sequence <= acknowledged; });
}

/// The host checked the input, so only a replay under another build can find that it does not fit.
Value value_of(const World& world, const PlayerBatch::Input& input) {
  if (input.stale) {
    throw StatusError(
        Code::aborted,
        "this was based on another world, or on a state that the server lost in a crash");
  }
  const Type* const type = world.find_type(input.type);
  if (type == nullptr || type->kind() != Kind::input) {
    throw StatusError(Code::not_found, "the game has no such input any more");
  }
  return unpack_value(*type, input.value);
}

}  // namespace

void PlayerSessions::observe(App& app) {
  const host::PlayerRules& rules = host::player_rules(app);
  if (rules.connect == nullptr) return;
  const auto on_each = [&](const Type* type, auto take) {
    app.world().observe("orreryd.players", {Trigger::On::event, type},
                        [take](const Notification& events) {
                          for (const void* record : events.records) take({*events.type, record});
                        });
  };
  on_each(rules.kick, [this](Value kick) { kicks_.push_back(std::move(kick)); });
  on_each(rules.possess, [this](Value possess) { possessions_.push_back(std::move(possess)); });
  for (std::size_t i = 0; i < rules.events.size(); ++i) {
    on_each(rules.events[i].type,
            [this, i](Value event) { report_.events.push_back({i, std::move(event)}); });
  }
}

void PlayerSessions::apply(App& app, const PlayerBatch& batch) {
  for (const PlayerBatch::Entry& entry : batch.entries) {
    std::visit([&](const auto& specific) { apply(app, specific); }, entry);
  }
}

bool PlayerSessions::turn_away(App& app, const PlayerBatch::Join& join) {
  using Cause = PlayerReport::Ended::Cause;
  const std::string& account = join.identity.account;
  const PlayerSession* const session = find(account);
  if (crashes_.is_suspended(account)) {
    const std::string reason = "this account is suspended, as its inputs keep crashing the game";
    report_.ended.push_back({account, Cause::refused, reason});
    apply(app, PlayerBatch::Leave{account, true, reason});
  } else if (session != nullptr && session->leaving != PlayerSession::Leaving::no) {
    report_.ended.push_back(
        {account, Cause::unable, "this account is on its way to another world"});
  } else if (session != nullptr && !session->moved_to.empty() && session->stream == join.stream) {
    report_.ended.push_back({account, Cause::moved, session->moved_to});
  } else {
    return false;
  }
  return true;
}

void PlayerSessions::apply(App& app, const PlayerBatch::Join& join) {
  const Type* const connect = host::player_rules(app).connect;
  if (connect == nullptr || turn_away(app, join)) return;
  const std::string& account = join.identity.account;
  const auto [place, is_new] = sessions_.try_emplace(account, PlayerSession{account});
  PlayerSession& session = place->second;
  unlist_as_ended(session);
  if (!is_new && session.stream == join.stream && join.acknowledged <= session.settled) {
    drop_acknowledged(session, join.acknowledged);
  } else {
    start_stream(session, join.new_stream);
  }
  if (!is_new && session.phase != SessionPhase::ended) return;
  session.end_number = 0;
  session.moved_to.clear();
  session.phase = SessionPhase::joining;
  waiting_.push_back({{session.stream, 0, true},
                      app.world().emit_tracked(connect_input(*connect, join.identity))});
}

// The old stream's inputs still apply, but no client will ask for their verdicts.
void PlayerSessions::start_stream(PlayerSession& session, StreamId stream) {
  if (session.stream != 0 && session.phase == SessionPhase::joining) {
    for (Waiting& waiting : waiting_) {
      if (waiting.stream == session.stream && waiting.sequence == 0) waiting.stream = stream;
    }
  }
  by_stream_.erase(std::exchange(session.stream, stream));
  by_stream_[stream] = &session;
  session.settled = session.sequence;
  session.verdicts.clear();
}

void PlayerSessions::apply(App& app, const PlayerBatch::Input& input) {
  const auto found = by_stream_.find(input.stream);
  if (found == by_stream_.end()) return;
  PlayerSession& session = *found->second;
  if (session.phase != SessionPhase::playing || session.hand_off != 0 ||
      input.sequence != session.sequence + 1) {
    return;
  }
  drop_acknowledged(session, input.acknowledged);
  session.sequence = input.sequence;
  Waiting& waiting = waiting_.emplace_back(Waiting{{input.stream, input.sequence}});
  try {
    waiting.receipt = app.world().emit_tracked(value_of(app.world(), input), session.entity);
    waiting.has_receipt = true;
  } catch (const StatusError& error) {
    keep_verdict(session, input.sequence, {Verdict::Outcome::cancelled, error.what(), {}});
  }
}

void PlayerSessions::apply(App& app, const PlayerBatch::Leave& leave) {
  const auto found = sessions_.find(leave.account);
  if (found == sessions_.end() || found->second.phase != SessionPhase::playing) return;
  if (leave.kicked) {
    report_.ended.push_back({leave.account, PlayerReport::Ended::Cause::kicked, leave.reason});
  }
  PlayerSession& session = found->second;
  if (session.hand_off == 0) return disconnect(app, session, leave.kicked);
  using Leaving = PlayerSession::Leaving;
  session.leaving = std::max(session.leaving, leave.kicked ? Leaving::kicked : Leaving::left);
}

void PlayerSessions::disconnect(App& app, PlayerSession& session, bool kicked) {
  if (const Type* const type = host::player_rules(app).disconnect) {
    Value input(*type);
    input.set("account", session.account);
    input.set("kicked", kicked);
    app.world().emit(input, session.entity);
  }
  end(session);
}

void PlayerSessions::end_tick(App& app, const Stamp& stamp) {
  if (timelines_.empty() || timelines_.back().timeline != stamp.timeline) {
    if (timelines_.size() == max_known_timelines) timelines_.erase(timelines_.begin());
    timelines_.push_back({stamp.timeline});
  }
  timelines_.back().tick = stamp.tick;

  collect_verdicts();
  follow_departures(app);
  for (const std::string& account : report_.arrived) finish_leaving(app, sessions_.at(account));
  // Kicks come first, since they name the entity that the player had during the tick.
  for (const Value& kick : std::exchange(kicks_, {})) {
    for (const std::string& account : controllers_of(std::get<Entity>(kick.get("player")))) {
      apply(app, PlayerBatch::Leave{account, true, std::get<std::string>(kick.get("reason"))});
    }
  }
  for (const Value& possess : possessions_) {
    for (const std::string& account : controllers_of(std::get<Entity>(possess.get("player")))) {
      PlayerSession& session = sessions_.at(account);
      if (session.hand_off == 0) set_entity(session, std::get<Entity>(possess.get("entity")));
    }
  }
  if (!std::exchange(possessions_, {}).empty()) follow_departures(app);
  while (by_end_number_.size() > max_ended || ended_bytes_ > max_ended_bytes) {
    forget(*by_end_number_.begin()->second);
  }
}

std::vector<std::string> PlayerSessions::accounts_failed_by(
    const std::function<void()>& fail) const {
  std::vector<std::pair<Receipt, StreamId>> open;
  for (const Waiting& waiting : waiting_) {
    if (waiting.receipt && !waiting.receipt->verdict()) {
      open.emplace_back(*waiting.receipt, waiting.stream);
    }
  }
  fail();
  std::vector<std::string> accounts;
  for (const auto& [receipt, stream] : open) {
    const auto found = by_stream_.find(stream);
    if (receipt.verdict() && found != by_stream_.end()) accounts.push_back(found->second->account);
  }
  return accounts;
}

void PlayerSessions::collect_verdicts() {
  // For each stream that had an input waiting, the number up to which all have their verdicts.
  std::map<StreamId, std::uint64_t> settled;
  for (Waiting& waiting : std::exchange(waiting_, {})) {
    const auto found = by_stream_.find(waiting.stream);
    if (found == by_stream_.end()) continue;
    PlayerSession& session = *found->second;
    const std::optional<Verdict> verdict =
        waiting.receipt ? waiting.receipt->verdict() : std::nullopt;
    const bool waits = waiting.receipt && !verdict;
    if (waiting.sequence != 0) {
      std::uint64_t& through = settled.try_emplace(session.stream, session.sequence).first->second;
      if (waits) through = std::min(through, waiting.sequence - 1);
      if (verdict) keep_verdict(session, waiting.sequence, *verdict);
    } else if (verdict) {
      conclude_join(session, *verdict);
    }
    if (waits) waiting_.push_back(std::move(waiting));
  }

  for (const auto& [stream, through] : settled) {
    const auto found = by_stream_.find(stream);
    if (found == by_stream_.end() || found->second->settled == through) continue;
    PlayerSession& session = *found->second;
    PlayerReport::Settled& news = report_.settled.emplace_back(
        PlayerReport::Settled{session.account, std::exchange(session.settled, through), through});
    std::ranges::copy_if(session.verdicts, std::back_inserter(news.verdicts),
                         [&](const PlayerVerdict& verdict) {
                           return news.from < verdict.sequence && verdict.sequence <= news.through;
                         });
  }
}

void PlayerSessions::keep_verdict(PlayerSession& session, std::uint64_t sequence,
                                  const Verdict& verdict) {
  const bool accepted = verdict.outcome == Verdict::Outcome::accepted;
  if (accepted && !verdict.reply) return;
  PlayerVerdict kept{sequence, verdict.outcome, reason_for_player(verdict)};
  if (accepted) {
    kept.reply = pack_value(*verdict.reply);
    kept.reply_layout = digest_of_layout(verdict.reply->type());
  }
  if (session.phase == SessionPhase::ended) ended_bytes_ += verdict_bytes(kept);
  const auto place =
      std::ranges::lower_bound(session.verdicts, sequence, {}, &PlayerVerdict::sequence);
  session.verdicts.insert(place, std::move(kept));
}

void PlayerSessions::conclude_join(PlayerSession& session, const Verdict& verdict) {
  using Cause = PlayerReport::Ended::Cause;
  if (verdict.outcome == Verdict::Outcome::accepted && verdict.reply) {
    const auto world = std::get<std::string>(verdict.reply->get("world"));
    if (world.empty()) {
      session.phase = SessionPhase::playing;
      return set_entity(session, std::get<Entity>(verdict.reply->get("entity")));
    }
    report_.ended.push_back({session.account, Cause::moved, world});
  } else if (verdict.outcome == Verdict::Outcome::cancelled) {
    report_.ended.push_back({session.account, Cause::refused, verdict.reason});
  } else {
    report_.ended.push_back({session.account, Cause::unable,
                             verdict.outcome == Verdict::Outcome::failed
                                 ? "the game failed to handle Connect"
                                 : "the game has no handler that answers Connect"});
  }
  end(session);
}

void PlayerSessions::set_entity(PlayerSession& session, Entity entity) {
  by_entity_.erase({std::exchange(session.entity, entity), session.account});
  if (entity) by_entity_.emplace(entity, session.account);
}

void PlayerSessions::end(PlayerSession& session) {
  set_entity(session, {});
  if (session.sequence == 0 && session.moved_to.empty()) return forget(session);
  session.phase = SessionPhase::ended;
  session.end_number = by_end_number_.empty() ? 1 : by_end_number_.rbegin()->first + 1;
  list_as_ended(session);
}

void PlayerSessions::list_as_ended(const PlayerSession& session) {
  by_end_number_[session.end_number] = &session;
  for (const PlayerVerdict& verdict : session.verdicts) ended_bytes_ += verdict_bytes(verdict);
}

void PlayerSessions::unlist_as_ended(const PlayerSession& session) {
  if (by_end_number_.erase(session.end_number) == 0) return;
  for (const PlayerVerdict& verdict : session.verdicts) ended_bytes_ -= verdict_bytes(verdict);
}

void PlayerSessions::forget(const PlayerSession& session) {
  unlist_as_ended(session);
  by_stream_.erase(session.stream);
  sessions_.erase(sessions_.find(session.account));
}

SavedPlayers PlayerSessions::save() const {
  SavedPlayers saved{.waiting = {waiting_.begin(), waiting_.end()}, .timelines = timelines_};
  saved.sessions.reserve(sessions_.size());
  for (const auto& [account, session] : sessions_) saved.sessions.push_back(session);
  return saved;
}

void PlayerSessions::restore(const SavedPlayers& saved) {
  sessions_.clear();
  by_stream_.clear();
  by_entity_.clear();
  by_hand_off_.clear();
  by_end_number_.clear();
  ended_bytes_ = 0;
  for (const PlayerSession& stored : saved.sessions) {
    PlayerSession& session = sessions_[stored.account] = stored;
    by_stream_[session.stream] = &session;
    set_entity(session, stored.entity);
    if (session.hand_off != 0) by_hand_off_.emplace(session.hand_off, session.account);
    if (session.phase == SessionPhase::ended) list_as_ended(session);
  }
  waiting_.clear();
  for (const SavedPlayers::Waiting& waiting : saved.waiting) waiting_.push_back({waiting});
  timelines_ = saved.timelines;
}

std::vector<Receipt> PlayerSessions::receipts() const {
  std::vector<Receipt> receipts;
  for (const Waiting& waiting : waiting_) {
    if (waiting.receipt) receipts.push_back(*waiting.receipt);
  }
  return receipts;
}

std::size_t PlayerSessions::receipt_count() const {
  return std::ranges::count(waiting_, true, &Waiting::has_receipt);
}

void PlayerSessions::adopt_receipts(std::span<const Receipt> receipts) {
  auto next = receipts.begin();
  for (Waiting& waiting : waiting_) {
    if (waiting.has_receipt) waiting.receipt = *next++;
  }
}

const PlayerSession* PlayerSessions::find(const std::string& account) const {
  const auto found = sessions_.find(account);
  return found == sessions_.end() ? nullptr : &found->second;
}

const PlayerSession* PlayerSessions::find(StreamId stream) const {
  const auto found = by_stream_.find(stream);
  return found == by_stream_.end() ? nullptr : found->second;
}

std::vector<std::string> PlayerSessions::controllers_of(Entity entity) const {
  std::vector<std::string> accounts;
  for (auto next = by_entity_.lower_bound({entity, ""});
       next != by_entity_.end() && next->first == entity; ++next) {
    accounts.push_back(next->second);
  }
  return accounts;
}

std::vector<Entity> PlayerSessions::controlled_entities() const {
  std::vector<Entity> entities;
  for (const auto& [entity, account] : by_entity_) {
    if (entities.empty() || entities.back() != entity) entities.push_back(entity);
  }
  return entities;
}

bool PlayerSessions::has_tick(std::uint64_t timeline, std::uint64_t tick) const {
  return std::ranges::any_of(timelines_, [&](const SavedPlayers::TimelineEnd& end) {
    return end.timeline == timeline && tick <= end.tick;
  });
}

}  // namespace orrery::server
