#include "players/player_hub.hpp"

#include <orrery/host/quote.hpp>
#include <ranges>

#include "base/text.hpp"
#include "players/event_router.hpp"
#include "players/player_warnings.hpp"
#include "players/server_records.hpp"

namespace orrery::server {
namespace {

/// After a pause or a burst, the entries beyond this wait for later ticks.
constexpr std::size_t max_batch_bytes = 2 * mebibyte;

bool is_playing(const PlayerSession* session) {
  return session != nullptr && session->phase == PlayerSession::Phase::playing;
}

/// Encodes the verdicts up to `through`. A reply that was packed under another build is left out,
/// unless it fits the client's schema.
std::string verdicts_record(std::uint64_t through, std::span<const PlayerVerdict> verdicts,
                            const PlayerSchema& schema) {
  std::vector<PlayerVerdict> told;
  for (const PlayerVerdict& verdict : verdicts) {
    if (verdict.sequence > through) break;
    told.push_back(verdict);
    if (!schema.reply_layouts.contains(verdict.reply_layout)) told.back().reply.clear();
  }
  std::string record;
  append_verdicts(record, through, told);
  return record;
}

}  // namespace

PlayerHub::PlayerHub(const Settings& settings, Node& node)
    : settings_(settings),
      node_(node),
      state_(node.state()),
      metrics_(node.metrics()),
      verdict_counts_{{Verdict::Outcome::accepted, &metrics_.player_inputs.with({"accepted"})},
                      {Verdict::Outcome::cancelled, &metrics_.player_inputs.with({"cancelled"})},
                      {Verdict::Outcome::failed, &metrics_.player_inputs.with({"failed"})},
                      {Verdict::Outcome::unread, &metrics_.player_inputs.with({"unread"})}},
      frames_(settings, node) {}

std::shared_ptr<PlayerSocket::Receiver> PlayerHub::accept(
    const std::shared_ptr<PlayerSocket>& socket, Authenticate authenticate) {
  if (!leading_) {
    const CloseError refusal = turn_away();
    socket->close(refusal.code(), refusal.what());
  }
  return std::make_shared<PlayerConnection>(socket, std::move(authenticate), mailbox_, settings_,
                                            metrics_);
}

CloseError PlayerHub::turn_away() const {
  const Replication* const replication = node_.replication();
  if (replication == nullptr) return {CloseCode::try_later, "the world is read-only"};
  return {CloseCode::not_leader, replication->redirect.load()->players_url};
}

// What was not told yet is in the world, and the next leader tells it when the players come back.
void PlayerHub::on_step_down() {
  leading_ = false;
  read_mail();
  const CloseError refusal = turn_away();
  for (const auto& [account, seat] : seats_) seat->close(refusal.code(), refusal.what());
  seats_.clear();
  arriving_.clear();
  queue_.clear();
  leaving_.clear();
  held_.clear();
  promises_.clear();
  count_seats();
}

void PlayerHub::on_lead() {
  frames_.restart();
  bind_game();
  for (const auto& [account, session] : state_.players().all()) {
    if (session.phase != PlayerSession::Phase::ended) seats_[account] = std::make_shared<Seat>();
  }
  count_seats();
  leading_ = true;
}

// Clients resend their inputs after a new schema, so those that wait under the old one are dropped.
void PlayerHub::bind_game() {
  auto next = std::make_shared<const PlayerSchema>(host::player_rules(state_.game().app));
  warn_of_player_mistakes(state_.game().app, state_.schedule(), settings_);
  const bool changed = schema_ && schema_->json != next->json;
  frames_.bind(schema_ = std::move(next));
  if (!changed) return;
  for (const auto& [account, seat] : seats_) {
    seat->close(CloseCode::schema_changed, "the game has been updated");
  }
  std::erase_if(queue_, [](const Queued& queued) {
    return std::holds_alternative<PlayerBatch::Input>(queued.entry);
  });
  held_.clear();
}

void PlayerHub::read_mail() {
  for (Mailbox::Mail& mail : mailbox_.take()) {
    std::visit([&](auto& content) { read(mail.from, content); }, mail.content);
  }
  std::erase_if(arriving_, [](const SeatPtr& seat) { return !seat->connection; });
}

void PlayerHub::read(const std::shared_ptr<PlayerConnection>& from, Mailbox::Hello& hello) {
  if (!leading_) {
    const CloseError refusal = turn_away();
    return from->post_close(refusal.code(), refusal.what());
  }
  if (host::player_rules(state_.game().app).connect == nullptr) {
    return from->post_close(CloseCode::refused, takes_no_players);
  }
  SeatPtr& seat = seats_[from->account()];
  if (seat) seat->close(CloseCode::replaced, "this account has connected from somewhere else");
  seat = std::make_shared<Seat>(Seat{from, std::move(hello)});
  arriving_.push_back(seat);
  // The client sends them again after its Welcome.
  held_.erase(from->account());
}

void PlayerHub::read(const std::shared_ptr<PlayerConnection>& from, Mailbox::Input& mail) {
  if (!seat_of(*from)) return;
  mail.input.stale =
      mail.timeline && mail.tick != 0 && !state_.players().has_tick(*mail.timeline, mail.tick);
  queue_.push_back({std::move(mail.input)});
}

void PlayerHub::read(const std::shared_ptr<PlayerConnection>& from, const Mailbox::Closed& closed) {
  const SeatPtr seat = seat_of(*from);
  if (!seat) return;
  seat->start_grace();
  seat->left = closed.left;
  if (expire(from->account(), *seat)) seats_.erase(from->account());
}

PlayerHub::SeatPtr PlayerHub::seat_of(const PlayerConnection& connection) const {
  const auto found = seats_.find(connection.account());
  const bool holds = found != seats_.end() && found->second->connection.get() == &connection;
  return holds ? found->second : nullptr;
}

bool PlayerHub::expire(const std::string& account, const Seat& seat) {
  if (seat.connection) return false;
  const PlayerSession* const session = state_.players().find(account);
  if (session == nullptr || session->phase == PlayerSession::Phase::ended) return true;
  const std::chrono::seconds grace(seat.left ? 0 : settings_.players.grace_seconds);
  if (!is_playing(session) || Time::clock::now() < seat.since + grace) return false;
  if (leaving_.insert(account).second) queue_.push_back({PlayerBatch::Leave{account}});
  return true;
}

std::shared_ptr<const PlayerBatch> PlayerHub::take_batch() {
  read_mail();
  // Joins are made only now, so that reconnecting to a paused world cannot fill the queue.
  for (const SeatPtr& seat : arriving_) {
    if (seat->stage != Seat::Stage::hello || seat->ended) continue;
    seat->stage = Seat::Stage::queued;
    Mailbox::Hello& hello = seat->hello;
    const StreamId fresh = std::uniform_int_distribution<StreamId>(1)(entropy_);
    queue_.push_back(
        {PlayerBatch::Join{std::move(hello.identity), hello.stream, hello.acknowledged, fresh},
         seat});
  }
  PlayerBatch batch;
  for (std::size_t bytes = 0; !queue_.empty() && bytes < max_batch_bytes; queue_.pop_front()) {
    if (hold(queue_.front())) continue;
    auto& [entry, joining] = queue_.front();
    if (joining && (joining->ended || !joining->connection)) continue;
    if (joining) joining->stage = Seat::Stage::joining;
    if (const auto* leave = std::get_if<PlayerBatch::Leave>(&entry)) leaving_.erase(leave->account);
    bytes += entry_bytes(entry);
    batch.entries.push_back(std::move(entry));
  }
  if (batch.entries.empty()) return nullptr;
  return std::make_shared<const PlayerBatch>(std::move(batch));
}

void PlayerHub::on_commit(const Commit& commit) {
  if (!leading_) return;
  if (commit.record.is<Record::Migration>()) bind_game();
  for (const PlayerReport::Settled& settled : commit.players.settled) settle(settled);
  for (const PlayerReport::Ended& ended : commit.players.ended) end(ended);
  follow_hand_offs(commit.players);
  if (commit.record.is<Record::Tick>()) welcome_admitted();
  if (!seats_.empty()) send_events(commit.players.events);
  promises_.flush();
}

bool PlayerHub::hold(Queued& queued) {
  const auto* const input = std::get_if<PlayerBatch::Input>(&queued.entry);
  const PlayerSession* const session = input ? state_.players().find(input->stream) : nullptr;
  if (session == nullptr || session->hand_off == 0) return false;
  held_[session->account].push_back(std::move(queued));
  return true;
}

// A player who has arrived gets the grace period to connect.
void PlayerHub::follow_hand_offs(const PlayerReport& report) {
  for (const std::string& account : report.arrived) {
    SeatPtr& seat = seats_[account];
    if (!seat || !seat->connection) seat = std::make_shared<Seat>();
  }
  for (const std::string& account : report.returned) {
    auto held = held_.extract(account);
    if (held) std::ranges::move(std::views::reverse(held.mapped()), std::front_inserter(queue_));
  }
}

void PlayerHub::settle(const PlayerReport::Settled& settled) {
  *verdict_counts_.at(Verdict::Outcome::accepted) +=
      settled.through - settled.from - settled.verdicts.size();
  for (const PlayerVerdict& verdict : settled.verdicts) ++*verdict_counts_.at(verdict.outcome);
  // A seat that is not admitted yet gets the verdicts with its Welcome.
  const auto found = seats_.find(settled.account);
  if (found == seats_.end() || found->second->stage < Seat::Stage::admitted) return;
  std::string record = verdicts_record(settled.through, settled.verdicts, *schema_);
  // A player waits for a reply or a refusal, but a bare acceptance can share the next frame's
  // write.
  promises_.add([this, seat = found->second, record = std::move(record), through = settled.through,
                 awaited = !settled.verdicts.empty()] {
    add_unsent(*seat, record);
    seat->unsent.settled = through;
    if (awaited || node_.loop().paused()) seat->flush();
  });
}

CloseError PlayerHub::close_for(const PlayerReport::Ended& ended) const {
  using Cause = PlayerReport::Ended::Cause;
  if (ended.cause == Cause::kicked) return {CloseCode::kicked, ended.reason};
  if (ended.cause == Cause::refused) return {CloseCode::refused, ended.reason};
  if (ended.cause == Cause::unable) return {CloseCode::try_later, ended.reason};
  const std::string url = node_.players_url_of(ended.reason);
  if (!url.empty()) return {CloseCode::moved, url};
  return {CloseCode::try_later,
          "the address of the world " + host::quote(ended.reason) + " is not known"};
}

void PlayerHub::end(const PlayerReport::Ended& ended) {
  held_.erase(ended.account);
  const auto found = seats_.find(ended.account);
  if (found == seats_.end()) return;
  found->second->ended = true;
  promises_.add([seat = found->second, close = close_for(ended)] {
    seat->close(close.code(), valid_utf8(close.what()));
  });
  // A suspended account is refused at once, but an earlier Connect of its own may yet be admitted.
  const PlayerSession* const session = state_.players().find(ended.account);
  if (session != nullptr && session->phase == PlayerSession::Phase::joining) {
    found->second = std::make_shared<Seat>();
  } else {
    seats_.erase(found);
  }
}

void PlayerHub::welcome_admitted() {
  std::erase_if(arriving_, [&](const SeatPtr& seat) {
    if (!seat->connection || seat->ended) return true;
    const PlayerSession* const session = state_.players().find(seat->connection->account());
    if (seat->stage != Seat::Stage::joining || !is_playing(session)) return false;
    welcome(seat, *session);
    return true;
  });
}

void PlayerHub::welcome(const SeatPtr& seat, const PlayerSession& session) {
  seat->stage = Seat::Stage::admitted;
  frames_.add(seat);
  const bool resumed = session.stream == seat->hello.stream;
  PlayerConnection::Records records{.settled = session.settled};
  append_welcome(records.bytes, {.timeline = state_.stamp().timeline,
                                 .stream = session.stream,
                                 .resumed = resumed,
                                 .sequence = session.sequence,
                                 .tick_rate = state_.game().config.tick_rate,
                                 .frame_ticks = frames_.frame_ticks(),
                                 .message_bytes = settings_.limits.player_message_bytes,
                                 .inputs_per_second = settings_.limits.player_inputs_per_second,
                                 .account = session.account,
                                 .schema = schema_->json});
  if (resumed && session.settled > seat->hello.acknowledged) {
    records.bytes += verdicts_record(session.settled, session.verdicts, *schema_);
  }
  const PlayerConnection::Admission admission{
      schema_, session.stream, session.sequence,
      resumed ? seat->hello.acknowledged : session.sequence};
  promises_.add([seat, admission, records = std::move(records)] {
    if (!seat->connection) return;
    seat->connection->post_welcome(admission, records);
    seat->stage = Seat::Stage::welcomed;
  });
}

void PlayerHub::send_events(std::span<const PlayerReport::Event> events) {
  if (events.empty()) return;
  const std::string for_all =
      route_events(state_, events, [&](const std::string& account, std::string_view record) {
        const auto found = seats_.find(account);
        if (found != seats_.end()) add_unsent(*found->second, record);
      });
  if (for_all.empty()) return;
  for (const auto& [account, seat] : seats_) add_unsent(*seat, for_all);
}

void PlayerHub::add_unsent(Seat& seat, std::string_view records) {
  if (!seat.connection || seat.stage < Seat::Stage::admitted) return;
  if (seat.unsent.bytes.size() > settings_.limits.player_queued_bytes) {
    seat.unsent = {};
    return seat.close(CloseCode::too_slow, "too many events wait to be sent");
  }
  seat.unsent.bytes += records;
}

void PlayerHub::on_tick() {
  frames_.on_tick();
  if (state_.stamp().tick % frames_.frame_ticks() == 0) count_seats();
}

void PlayerHub::on_second() {
  read_mail();
  std::erase_if(seats_, [&](const auto& entry) { return expire(entry.first, *entry.second); });
  for (const auto& [account, seat] : seats_) {
    if (!seat->connection) continue;
    if (node_.loop().paused()) seat->flush();
    seat->connection->post_heartbeat();
  }
  promises_.on_second();
  count_seats();
}

void PlayerHub::count_seats() {
  std::uint64_t connected = 0;
  std::uint64_t away = 0;
  for (const auto& [account, seat] : seats_) {
    connected += seat->is_playing() ? 1 : 0;
    away += seat->connection ? 0 : 1;
  }
  metrics_.players_connected = connected;
  metrics_.players_away = away;
}

std::vector<PlayerHost::SessionInfo> PlayerHub::sessions() const {
  std::vector<SessionInfo> listed;
  for (const auto& [account, session] : state_.players().all()) {
    if (!is_playing(&session)) continue;
    SessionInfo& info = listed.emplace_back(SessionInfo{account, session.entity});
    info.sequence = session.sequence;
    const auto found = seats_.find(account);
    if (found == seats_.end()) continue;
    const Seat& seat = *found->second;
    if (seat.connection) info.address = seat.hello.address;
    info.seconds = std::chrono::duration<double>(Time::clock::now() - seat.since).count();
  }
  return listed;
}

std::shared_ptr<const PlayerBatch> PlayerHub::kick(const std::string& account,
                                                   const std::string& reason) {
  if (!is_playing(state_.players().find(account))) {
    throw StatusError(Code::not_found, "the account " + host::quote(account) + " has no session");
  }
  return std::make_shared<const PlayerBatch>(
      PlayerBatch{{PlayerBatch::Leave{account, true, reason}}});
}

std::string PlayerHub::schema() {
  const host::PlayerRules& rules = host::player_rules(state_.game().app);
  if (rules.connect == nullptr) throw StatusError(Code::failed_precondition, takes_no_players);
  return PlayerSchema(rules).json;
}

}  // namespace orrery::server
