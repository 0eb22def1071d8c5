#pragma once

#include <span>

#include "base/metrics.hpp"
#include "node/message_host.hpp"
#include "state/state_machine.hpp"

namespace orrery::server {

/// Keeps the metrics and the log up to date with a leader's exchange of messages.
class MessageReporter {
 public:
  MessageReporter(const StateMachine& state, Metrics& metrics);

  void count(const MessageReport& report);
  /// `worlds` is empty on a standby, whose leader reports for it.
  void on_second(std::span<const MessageHost::WorldInfo> worlds, bool leading);

 private:
  using Counts = std::map<Verdict::Outcome, Count*>;

  const StateMachine& state_;
  Metrics& metrics_;
  Counts received_;
  Counts answered_;
  Count& arrived_;
  Count& departed_;
  Count& returned_;
  /// The latest reason for which a message was invalid, and the one that was last logged.
  std::string misfit_;
  std::string logged_misfit_;
};

}  // namespace orrery::server
