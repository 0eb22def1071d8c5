#include "messaging/receiver.hpp"

#include <algorithm>

namespace orrery::server {

Receiver::Receiver(HubContext& context, std::shared_ptr<PeerLink> link)
    : context_(context), link_(std::move(link)), world_(link_->greeting()->world) {
  link_->greet(world_);
  send_verdicts();
}

std::optional<MessageBatch::Entry> Receiver::take() {
  std::optional<MessageBatch::Entry> entry = link_->take();
  const Peer* const peer = entry ? context_.peer(world_) : nullptr;
  if (peer == nullptr) return entry;
  const auto kept = std::ranges::upper_bound(peer->verdicts,
                                             std::get<MessageBatch::Messages>(*entry).acknowledged,
                                             {}, &host::MessageVerdict::id);
  if (static_cast<std::size_t>(peer->verdicts.end() - kept) <= window_messages) return entry;
  link_->close({Code::resource_exhausted, "too many verdicts have not been acknowledged"});
  return std::nullopt;
}

void Receiver::send_verdicts() {
  const Peer* const peer = context_.peer(world_);
  if (peer == nullptr || link_->closed()) return;
  window_.release_through(peer->verdicts.empty() ? sent_ : peer->verdicts.front().id - 1);
  auto next = std::ranges::upper_bound(peer->verdicts, sent_, {}, &host::MessageVerdict::id);
  while (next != peer->verdicts.end() && !window_.full()) {
    MessageBatch::Verdicts entry{.from = {}};
    std::size_t bytes = 0;
    for (; next != peer->verdicts.end() && bytes < max_entry_bytes; ++next) {
      bytes += next->reason.size() + next->reply.size();
      entry.verdicts.push_back(*next);
    }
    sent_ = entry.verdicts.back().id;
    window_.add(sent_, bytes);
    link_->send(std::move(entry));
  }
}

}  // namespace orrery::server
