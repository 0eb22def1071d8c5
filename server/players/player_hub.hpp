#pragma once

#include <deque>
#include <map>
#include <random>
#include <set>
#include <unordered_map>

#include "node/node.hpp"
#include "node/promise_queue.hpp"
#include "players/frame_sender.hpp"

namespace orrery::server {

/// Joins players' connections to a node. It turns their mail into a batch for each tick, tells them
/// what became of it once that is on disk, and has their frames sent.
class PlayerHub final : public PlayerHost {
 public:
  PlayerHub(const Settings& settings, Node& node);

  /// Any thread may call it.
  [[nodiscard]] std::shared_ptr<PlayerSocket::Receiver> accept(
      const std::shared_ptr<PlayerSocket>& socket, Authenticate authenticate);

  void on_lead() override;
  void on_step_down() override;
  [[nodiscard]] std::shared_ptr<const PlayerBatch> take_batch() override;
  void on_commit(const Commit& commit) override;
  void on_tick() override;
  void on_second() override;
  [[nodiscard]] std::vector<SessionInfo> sessions() const override;
  [[nodiscard]] std::shared_ptr<const PlayerBatch> kick(const std::string& account,
                                                        const std::string& reason) override;
  [[nodiscard]] std::string schema() override;

 private:
  using SeatPtr = std::shared_ptr<Seat>;

  struct Queued {
    PlayerBatch::Entry entry;
    /// Null unless the entry is a Join.
    SeatPtr joining{};
  };

  /// How to close a connection while the node does not lead. Any thread may call it.
  [[nodiscard]] CloseError turn_away() const;
  void bind_game();
  void read_mail();
  void read(const std::shared_ptr<PlayerConnection>& from, Mailbox::Hello& hello);
  void read(const std::shared_ptr<PlayerConnection>& from, Mailbox::Input& mail);
  void read(const std::shared_ptr<PlayerConnection>& from, const Mailbox::Closed& closed);
  /// Returns null unless the connection is still its account's.
  [[nodiscard]] SeatPtr seat_of(const PlayerConnection& connection) const;
  /// Ends the session of a player who has left or stayed away. Returns whether the seat can go.
  bool expire(const std::string& account, const Seat& seat);

  /// Moves the entry to `held_` if it is an input of a session that is in transit.
  [[nodiscard]] bool hold(Queued& queued);
  void follow_hand_offs(const PlayerReport& report);
  [[nodiscard]] CloseError close_for(const PlayerReport::Ended& ended) const;
  void settle(const PlayerReport::Settled& settled);
  void end(const PlayerReport::Ended& ended);
  void welcome_admitted();
  void welcome(const SeatPtr& seat, const PlayerSession& session);
  void send_events(std::span<const PlayerReport::Event> events);
  void add_unsent(Seat& seat, std::string_view records);

  void count_seats();

  const Settings& settings_;
  Node& node_;
  const StateMachine& state_;
  Metrics& metrics_;
  const std::map<Verdict::Outcome, Count*> verdict_counts_;
  Mailbox mailbox_;
  std::atomic<bool> leading_ = false;

  std::shared_ptr<const PlayerSchema> schema_;
  FrameSender frames_;
  std::unordered_map<std::string, SeatPtr> seats_;
  /// The seats that have yet to be admitted, in order of arrival.
  std::vector<SeatPtr> arriving_;
  /// What waits for a batch, in order.
  std::deque<Queued> queue_;
  /// The accounts that have a Leave in the queue, so that a paused world gathers only one each.
  std::set<std::string> leaving_;
  /// The inputs of the accounts that are in transit, which apply if their hand-offs come back.
  std::map<std::string, std::vector<Queued>> held_;
  PromiseQueue promises_{node_};
  std::random_device entropy_;
};

}  // namespace orrery::server
