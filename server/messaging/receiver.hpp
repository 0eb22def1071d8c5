#pragma once

#include <memory>

#include "messaging/peer_link.hpp"
#include "messaging/window.hpp"

namespace orrery::server {

/// Takes one other world's messages from the link that it has dialled, and sends back their
/// verdicts.
class Receiver {
 public:
  /// Answers the greeting of a link, which has been verified.
  Receiver(HubContext& context, std::shared_ptr<PeerLink> link);

  /// Returns the next messages that have arrived.
  [[nodiscard]] std::optional<MessageBatch::Entry> take();
  void send_verdicts();

  [[nodiscard]] PeerLink& link() const { return *link_; }

 private:
  HubContext& context_;
  const std::shared_ptr<PeerLink> link_;
  const std::string world_;
  /// The last message whose verdict has been sent on this link.
  host::MessageId sent_ = 0;
  Window window_;
};

}  // namespace orrery::server
