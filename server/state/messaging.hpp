#pragma once

#include <span>

#include "state/message_batch.hpp"
#include "state/peer.hpp"
#include "state/player_sessions.hpp"

namespace orrery::server {

/// The part of the state machine that makes each message from another world apply once: the last id
/// from each, and the verdicts that it may have missed. Journals depend on its rules.
class Messaging {
 public:
  /// Beyond the first number of peers, the oldest of those that have acknowledged every verdict are
  /// forgotten. Beyond the second, so are the others.
  static constexpr std::size_t max_settled_peers = 10'000;
  static constexpr std::size_t max_peers = 100'000;

  Messaging(PlayerSessions& players, const Stamp& stamp) : players_(players), stamp_(stamp) {}
  Messaging(const Messaging&) = delete;
  Messaging& operator=(const Messaging&) = delete;

  /// Takes note of the world's name, at its start and after each migration.
  void take_name(const std::string& name);
  void apply(App& app, const MessageBatch& batch);
  /// Collects the verdicts of the tick that has just run, and seats the players that it has
  /// brought.
  void end_tick(const App& app);
  [[nodiscard]] MessageReport take_report() { return std::exchange(report_, {}); }

  [[nodiscard]] const SavedMessaging& save() const { return state_; }
  /// `adopt_receipts` must follow.
  void restore(const SavedMessaging& saved) { state_ = saved; }
  /// An image holds these, one for each message that waits.
  [[nodiscard]] std::span<const Receipt> receipts() const { return receipts_; }
  [[nodiscard]] std::size_t receipt_count() const { return state_.waiting.size(); }
  void adopt_receipts(std::span<const Receipt> receipts) {
    receipts_.assign(receipts.begin(), receipts.end());
  }

  /// Returns null if this world keeps nothing of that one.
  [[nodiscard]] const Peer* find(const std::string& world) const;
  /// The name by which other worlds know this one. A new one replaces it at a claim.
  [[nodiscard]] const std::string& name() const { return state_.name; }
  [[nodiscard]] const std::string& suspension() const { return state_.suspension; }
  /// Whether the world had a name before the present timeline, so that others may know it.
  [[nodiscard]] bool was_named_before() const {
    return !state_.name.empty() && first_named_in_ != stamp_.timeline;
  }

 private:
  void apply(App& app, const MessageBatch::Messages& given);
  void apply(App& app, const MessageBatch::Verdicts& given);
  void apply(App& app, const MessageBatch::Suspend& suspend);
  void apply(App& app, const MessageBatch::Forget& forget);
  void apply(App& app, const MessageBatch::Abandon& abandon);
  Peer& hear_from(const MessageBatch::Source& source);
  void forget_oldest_peers();
  /// Makes sessions for a message's players, and lists them in `waiting`. Returns why it cannot.
  [[nodiscard]] std::string expect_players(const App& app, const MessageBatch::Messages& given,
                                           SavedMessaging::Waiting& waiting);
  void answer(App& app, const std::string& world, const host::MessageVerdict& verdict);
  void conclude(const App& app, const SavedMessaging::Waiting& waiting, const Verdict& verdict);

  PlayerSessions& players_;
  const Stamp& stamp_;
  SavedMessaging state_;
  std::vector<Receipt> receipts_;
  /// This is not stored, and no result depends on it.
  std::uint64_t first_named_in_ = 0;
  MessageReport report_;
};

}  // namespace orrery::server
