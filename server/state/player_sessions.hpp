#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <unordered_map>

#include "state/input_crashes.hpp"
#include "state/player_session.hpp"
#include "state/stamp.hpp"

namespace orrery {
class App;
}

namespace orrery::server {

/// The part of the state machine that makes each player's input apply once: a sequence number for
/// each account, and the verdicts that its client may have missed. Journals depend on its rules.
class PlayerSessions {
 public:
  /// Sessions that have ended are forgotten beyond this many, or this much memory in their
  /// verdicts.
  static constexpr std::size_t max_ended = 10'000;
  static constexpr std::size_t max_ended_bytes = std::size_t{4} << 20;

  explicit PlayerSessions(const InputCrashes& crashes) : crashes_(crashes) {}
  PlayerSessions(const PlayerSessions&) = delete;
  PlayerSessions& operator=(const PlayerSessions&) = delete;

  /// Observes the events that concern players. Call it once for each app.
  void observe(App& app);

  /// Emits the batch's inputs, for the next tick.
  void apply(App& app, const PlayerBatch& batch);
  /// Collects the verdicts of the tick that has just run, and carries out its kicks and its
  /// hand-offs. The sessions that it has brought must have arrived.
  void end_tick(App& app, const Stamp& stamp);
  /// Calls `fail`, and returns the accounts whose waiting inputs got a verdict from it.
  [[nodiscard]] std::vector<std::string> accounts_failed_by(
      const std::function<void()>& fail) const;
  [[nodiscard]] PlayerReport take_report() { return std::exchange(report_, {}); }

  // A hand-off, in the world that it leaves.

  /// Returns the sessions as the other world gets them.
  [[nodiscard]] std::vector<PlayerSession> leaving_with(host::MessageId hand_off) const;
  void move_on(host::MessageId hand_off, const std::string& world);
  void come_back(App& app, host::MessageId hand_off);

  // A hand-off, in the world that it reaches.

  /// Makes a session that waits for the next tick, which `arrive` or `turn_back` must follow.
  /// Returns false if the account has one already or is suspended, or if the session is malformed.
  [[nodiscard]] bool expect(const PlayerSession& arriving);
  void arrive(const std::string& account, Entity entity);
  void turn_back(const std::string& account, const std::string& world);

  [[nodiscard]] SavedPlayers save() const;
  /// `adopt_receipts` must follow.
  void restore(const SavedPlayers& saved);
  /// An image holds these, in this order.
  [[nodiscard]] std::vector<Receipt> receipts() const;
  [[nodiscard]] std::size_t receipt_count() const;
  void adopt_receipts(std::span<const Receipt> receipts);

  [[nodiscard]] const std::map<std::string, PlayerSession>& all() const { return sessions_; }
  [[nodiscard]] const PlayerSession* find(const std::string& account) const;
  [[nodiscard]] const PlayerSession* find(StreamId stream) const;
  /// The accounts that control the entity.
  [[nodiscard]] std::vector<std::string> controllers_of(Entity entity) const;
  /// Every entity that some account controls, once each.
  [[nodiscard]] std::vector<Entity> controlled_entities() const;
  /// Whether that tick of that timeline is part of this world's history. Only the latest few
  /// timelines are known.
  [[nodiscard]] bool has_tick(std::uint64_t timeline, std::uint64_t tick) const;

 private:
  struct Waiting : SavedPlayers::Waiting {
    std::optional<Receipt> receipt{};
  };

  void apply(App& app, const PlayerBatch::Join& join);
  void apply(App& app, const PlayerBatch::Input& input);
  void apply(App& app, const PlayerBatch::Leave& leave);
  /// Ends the connection of a Join that cannot be served here now, and returns whether it did.
  [[nodiscard]] bool turn_away(App& app, const PlayerBatch::Join& join);
  /// Tells the game, and ends the session.
  void disconnect(App& app, PlayerSession& session, bool kicked);
  /// Puts whoever controls an entity that the tick has handed off in transit.
  void follow_departures(const App& app);
  /// Ends a session that was left or kicked in transit, unless it is in transit again.
  void finish_leaving(App& app, PlayerSession& session);
  /// Ends the transit of one of the hand-off's sessions. Returns null if none is left.
  [[nodiscard]] PlayerSession* take_next_in_transit(host::MessageId hand_off);
  void start_stream(PlayerSession& session, StreamId stream);
  void collect_verdicts();
  void conclude_join(PlayerSession& session, const Verdict& verdict);
  void set_entity(PlayerSession& session, Entity entity);
  void keep_verdict(PlayerSession& session, std::uint64_t sequence, const Verdict& verdict);
  /// May forget the session.
  void end(PlayerSession& session);
  void end_as_moved(PlayerSession& session, const std::string& world);
  void list_as_ended(const PlayerSession& session);
  void unlist_as_ended(const PlayerSession& session);
  void forget(const PlayerSession& session);

  const InputCrashes& crashes_;
  std::map<std::string, PlayerSession> sessions_;
  std::unordered_map<StreamId, PlayerSession*> by_stream_;
  std::set<std::pair<Entity, std::string>> by_entity_;
  std::set<std::pair<host::MessageId, std::string>> by_hand_off_;
  std::map<std::uint64_t, const PlayerSession*> by_end_number_;
  std::size_t ended_bytes_ = 0;
  std::vector<Waiting> waiting_;
  std::vector<SavedPlayers::TimelineEnd> timelines_;

  /// What the running tick has emitted.
  std::vector<Value> kicks_;
  std::vector<Value> possessions_;
  PlayerReport report_;
};

}  // namespace orrery::server
