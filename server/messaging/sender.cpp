#include "messaging/sender.hpp"

#include <orrery/host/quote.hpp>

#include "base/log.hpp"

namespace orrery::server {
namespace {

/// The other world chooses an error's text, so this caps the errors logged between two connections.
constexpr std::size_t max_logged_errors = 8;

}  // namespace

Sender::Sender(HubContext& context, std::string world, std::vector<std::string> addresses)
    : context_(context), world_(std::move(world)), addresses_(std::move(addresses)) {
  if (addresses_.empty()) note_failure({Code::not_found, "--worlds gives no address for it"});
}

void Sender::review(const Verify& verify) {
  if (link_ && !verified_ && !link_->closed() && link_->greeting() != nullptr) {
    accept_greeting(*link_->greeting(), verify);
  }
  if (link_ && link_->closed()) {
    note_failure(*link_->closed());
    link_.reset();
    verified_ = false;
  }
  if (!link_ && !addresses_.empty() && attempts_left_ > 0) dial();
}

void Sender::accept_greeting(const Greeting& greeting, const Verify& verify) {
  const std::string doubt = greeting.world == world_
                                ? verify(greeting)
                                : "that address has the world " + host::quote(greeting.world);
  if (!doubt.empty()) return link_->close({Code::failed_precondition, doubt});
  log::write(log::Level::info, "connected to a world", {{"world", world_}, {"address", address_}});
  error_.clear();
  logged_errors_.clear();
  verified_ = true;
  // Skips the messages that the other world has already taken. Their verdicts are on their way.
  sent_ = greeting.received;
  window_ = {};
  send_messages();
}

// Logs each error once until the next connection. A standby's redirect to its leader is no error.
void Sender::note_failure(const Status& why) {
  leader_ = why.leader.value_or("");
  if (!leader_.empty()) return;
  error_ = why.message.empty() ? "the link has closed" : why.message;
  if (logged_errors_.size() < max_logged_errors && logged_errors_.insert(error_).second) {
    log::write(log::Level::warn, "cannot send to a world",
               {{"world", world_}, {"address", address_}, {"error", error_}});
  }
}

void Sender::retry() {
  if (link_ || addresses_.empty() || std::exchange(retried_, true)) return;
  attempts_left_ = addresses_.size() + 1;
  dial();
}

void Sender::dial() {
  --attempts_left_;
  // A member that has just failed may be frozen, and would take seconds to fail again.
  if (addresses_[next_address_ % addresses_.size()] == address_) ++next_address_;
  address_ = leader_.empty() ? addresses_[next_address_++ % addresses_.size()]
                             : std::exchange(leader_, {});
  link_ = std::make_shared<PeerLink>(context_, PeerLink::Side::sender);
  link_->attach(context_.dial(address_, link_->listener()));
  link_->greet(world_);
}

void Sender::disconnect(const std::string& why) {
  if (link_) link_->close({Code::unavailable, why});
  link_.reset();
  verified_ = false;
}

void Sender::send_messages() {
  if (greeting() == nullptr) return;
  window_.release_through(host::answered_through(context_.app(), world_));
  // Acknowledges early, before large replies fill the other world's window of verdicts.
  if (unacknowledged_bytes_ >= Window::max_bytes / 4) send({.from = {}});
  while (!window_.full()) {
    MessageBatch::Messages messages{.from = {}};
    messages.encoded =
        host::encode_messages(context_.app(), world_, {sent_, window_messages, max_entry_bytes});
    if (messages.encoded.messages.empty()) return;
    std::size_t bytes = 0;
    for (const auto& [id, body] : messages.encoded.messages) {
      bytes += body.size();
      for (PlayerSession& session : context_.state().players().leaving_with(id)) {
        messages.players.emplace(id, std::move(session));
      }
    }
    sent_ = messages.encoded.messages.back().id;
    window_.add(sent_, bytes);
    idle_seconds_ = 0;
    send(std::move(messages));
  }
}

void Sender::send(MessageBatch::Messages messages) {
  messages.acknowledged = host::answered_through(context_.app(), world_);
  unacknowledged_bytes_ = 0;
  link_->send(std::move(messages));
}

// An acknowledgement of its own costs both worlds a sync, so it waits for the second's end.
void Sender::on_second() {
  retried_ = false;
  attempts_left_ = addresses_.size() + 1;
  idle_seconds_ = context_.state().world().unanswered(world_) == 0 ? idle_seconds_ + 1 : 0;
  if (link_) link_->on_second();
  send_messages();
  if (unacknowledged_bytes_ != 0 && greeting() != nullptr) send({.from = {}});
}

std::optional<MessageBatch::Entry> Sender::take() {
  std::optional<MessageBatch::Entry> entry = verified_ ? link_->take() : std::nullopt;
  if (entry) unacknowledged_bytes_ += entry_bytes(*entry);
  return entry;
}

}  // namespace orrery::server
