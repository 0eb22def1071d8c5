#pragma once

#include <memory>
#include <set>
#include <string>
#include <vector>

#include "messaging/peer_link.hpp"
#include "messaging/window.hpp"

namespace orrery::server {

/// Keeps a link to one other world, and sends it the messages that wait for it.
class Sender {
 public:
  /// Returns why the world that has greeted cannot be believed, or an empty string.
  using Verify = std::function<std::string(const Greeting&)>;

  /// `addresses` are those of the world's members.
  Sender(HubContext& context, std::string world, std::vector<std::string> addresses);
  Sender(const Sender&) = delete;
  Sender& operator=(const Sender&) = delete;
  ~Sender() { disconnect("the link is no longer needed"); }

  /// Deals with a link that has been greeted or has closed, and dials if there is none.
  void review(const Verify& verify);
  /// Dials now if there is no link, since the world is known to be up. It does so once a second.
  void retry();
  /// Sends what the window has room for.
  void send_messages();
  void on_second();
  void disconnect(const std::string& why);
  /// Returns the next verdicts that have arrived.
  [[nodiscard]] std::optional<MessageBatch::Entry> take();

  /// Null unless messages can be sent.
  [[nodiscard]] const Greeting* greeting() const {
    return verified_ && !link_->closed() ? link_->greeting() : nullptr;
  }
  [[nodiscard]] const std::string& address() const { return address_; }
  [[nodiscard]] const std::string& error() const { return error_; }
  /// For how many seconds no message has waited.
  [[nodiscard]] int idle_seconds() const { return idle_seconds_; }

 private:
  void accept_greeting(const Greeting& greeting, const Verify& verify);
  void note_failure(const Status& why);
  void dial();
  void send(MessageBatch::Messages messages);

  HubContext& context_;
  const std::string world_;
  const std::vector<std::string> addresses_;
  std::size_t next_address_ = 0;
  /// The leader that a standby has named, or an empty string.
  std::string leader_;
  /// In each second, every member can be tried, and the leader that one of them names.
  std::size_t attempts_left_ = addresses_.size() + 1;
  bool retried_ = false;
  std::string address_;
  std::string error_;
  std::set<std::string> logged_errors_;
  int idle_seconds_ = 0;

  std::shared_ptr<PeerLink> link_;
  bool verified_ = false;
  host::MessageId sent_ = 0;
  Window window_;
  /// The size of the verdicts that have been taken since the last acknowledgement.
  std::size_t unacknowledged_bytes_ = 0;
};

}  // namespace orrery::server
