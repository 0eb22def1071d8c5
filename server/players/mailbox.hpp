#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <utility>
#include <variant>
#include <vector>

#include "state/player_batch.hpp"

namespace orrery::server {

class PlayerConnection;

/// Takes what players do from their sockets' threads to the tick thread, which collects it before
/// each tick and so is never woken for it. Each connection bounds its own mail.
class Mailbox {
 public:
  struct Hello {
    Identity identity;
    StreamId stream = 0;
    std::uint64_t acknowledged = 0;
    std::string address;
  };
  struct Input {
    PlayerBatch::Input input;
    /// The frame that it was based on, unless that is of the present timeline.
    std::optional<std::uint64_t> timeline;
    std::uint64_t tick = 0;
  };
  struct Closed {
    bool left = false;
  };
  struct Mail {
    std::shared_ptr<PlayerConnection> from;
    std::variant<Hello, Input, Closed> content;
  };

  void push(Mail mail) {
    const std::lock_guard lock(mutex_);
    mail_.push_back(std::move(mail));
  }

  [[nodiscard]] std::vector<Mail> take() {
    const std::lock_guard lock(mutex_);
    return std::exchange(mail_, {});
  }

 private:
  std::mutex mutex_;
  std::vector<Mail> mail_;
};

}  // namespace orrery::server
