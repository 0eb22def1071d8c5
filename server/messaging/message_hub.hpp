#pragma once

#include <map>
#include <memory>
#include <vector>

#include "messaging/message_reporter.hpp"
#include "messaging/receiver.hpp"
#include "messaging/sender.hpp"

namespace orrery::server {

/// Joins other worlds to a node that leads. It sends them the outbox, and turns what they send into
/// a batch for each tick. It has no clock, and counts the calls of `on_second`.
///
/// A link is a reliable stream that begins with a greeting from each side. Whatever a broken link
/// has lost is in the state of one world or the other, and is sent again on the next.
class MessageHub final : public MessageHost {
 public:
  /// `dial` is called on the tick thread. No link's listener may be called once the node is gone.
  MessageHub(const Settings& settings, Node& node, Dial dial);

  /// Takes a link that another world has dialled. Any thread may call it.
  [[nodiscard]] Link::Listener accept(std::shared_ptr<Link> link);
  /// Tells other worlds where players reach this one. Call it before the node opens, or on the tick
  /// thread.
  void set_players_url(std::string url);

  void on_lead() override;
  void on_step_down() override;
  [[nodiscard]] std::shared_ptr<const MessageBatch> take_batch() override;
  void on_commit(const Commit& commit) override;
  void on_second() override;
  [[nodiscard]] std::vector<WorldInfo> worlds() const override;
  [[nodiscard]] std::string players_url_of(const std::string& world) const override;
  [[nodiscard]] Resolution resolve(Decision decision, const std::string& world) override;

 private:
  /// The finding that a world lacks history which this one has acted on.
  struct Mismatch {
    std::string description;
    /// The time since a greeting last showed it.
    int seconds = 0;
  };

  /// The longest history that a world's verified greetings have had.
  struct KnownHistory {
    History history;
    /// The time since the world was last connected.
    int seconds = 0;
  };

  /// Why this daemon exchanges no messages now. It is OK if it does.
  [[nodiscard]] Status refusal() const;
  /// Acts on the links that have been greeted or have closed, and dials those that are needed.
  void review();
  void add_sender(const std::string& world);
  void admit(const std::shared_ptr<PeerLink>& link);
  /// Returns and records the greeting's mismatch, if it has one.
  [[nodiscard]] std::string verify(const Greeting& greeting);
  /// Drops the mismatches and the histories that have served their time.
  void age_findings();
  void disconnect(const std::string& world, const std::string& why);
  /// That of a verified link to or from the world, or null.
  [[nodiscard]] const Greeting* greeting_of(const std::string& world) const;

  const WorldSettings& settings_;
  HubContext context_;
  MessageReporter reporter_;
  bool leading_ = false;
  std::map<std::string, Sender> senders_;
  /// The accepted links that have yet to greet.
  std::vector<std::shared_ptr<PeerLink>> unknown_links_;
  std::map<std::string, Receiver> receivers_;
  std::map<std::string, Mismatch> mismatches_;
  std::map<std::string, KnownHistory> histories_;
  /// Moves with each batch, so that each link has its turn to be read first.
  std::size_t first_link_ = 0;
};

}  // namespace orrery::server
