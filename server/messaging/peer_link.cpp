#include "messaging/peer_link.hpp"

#include <orrery/host/world_names.hpp>

#include "journal/message_encoding.hpp"
#include "orrery/v1/exchange.pb.h"

namespace orrery::server {
namespace {

constexpr int max_silent_seconds = 4;
/// A world that keeps to its window stays far below this, however long the ticks are paused.
constexpr std::size_t max_unused_bytes = 64 * mebibyte;
constexpr std::size_t frame_overhead_bytes = 256;
/// A WebSocket's close frame holds no more.
constexpr std::size_t max_players_url_bytes = 123;

Greeting decode_greeting(const v1::ExchangeFrame::Hello& hello) {
  Greeting greeting{hello.world(),       hello.to(),
                    hello.timeline(),    {.timelines = {}, .last_revision = hello.revision()},
                    hello.players_url(), hello.received()};
  for (const v1::ExchangeFrame::Hello::Timeline& timeline : hello.timelines()) {
    greeting.history.timelines.push_back({timeline.id(), timeline.first_revision()});
  }
  return greeting;
}

MessageBatch::Source& source_of(MessageBatch::Entry& entry) {
  auto* const messages = std::get_if<MessageBatch::Messages>(&entry);
  return messages != nullptr ? messages->from : std::get<MessageBatch::Verdicts>(entry).from;
}

}  // namespace

// Frames are decoded on the link's own thread.
Link::Listener PeerLink::listener() {
  const auto post = [&inbox = context_.node.inbox(), weak = weak_from_this()](auto use) {
    inbox.push([weak, use = std::move(use)]() mutable {
      const std::shared_ptr<PeerLink> self = weak.lock();
      if (self && !self->closed_) use(*self);
    });
  };
  const auto on_message = [post, unused = unused_bytes_](const std::string& bytes) {
    const std::size_t size = bytes.size() + frame_overhead_bytes;
    const std::size_t before = unused->fetch_add(size);
    if (before > max_unused_bytes) return;
    Frame frame =
        before + size > max_unused_bytes ? Frame{.flaw = "too much at once"} : decode(bytes);
    frame.bytes = size;
    post([frame = std::move(frame)](PeerLink& self) mutable { self.receive(std::move(frame)); });
  };
  const auto on_closed = [post](const Status& why) {
    post([why](PeerLink& self) {
      self.close(why);
      self.context_.on_link_change();
    });
  };
  return {on_message, on_closed};
}

PeerLink::Frame PeerLink::decode(const std::string& bytes) {
  v1::ExchangeFrame given;
  if (!given.ParseFromString(bytes)) return {.flaw = "a malformed frame"};
  if (given.has_entry()) {
    std::optional<MessageBatch::Entry> entry = decode_entry(given.entry());
    return entry ? Frame{.entry = std::move(entry)} : Frame{.flaw = "a malformed entry"};
  }
  if (!given.has_hello()) return {};
  const v1::ExchangeFrame::Hello& hello = given.hello();
  if (!host::is_world_name(hello.world()) || !host::is_world_name(hello.to()) ||
      hello.players_url().size() > max_players_url_bytes) {
    return {.flaw = "a malformed greeting"};
  }
  return {.greeting = decode_greeting(hello)};
}

void PeerLink::receive(Frame frame) {
  const auto is_for_this_side = [this](const MessageBatch::Entry& entry) {
    return side_ == Side::receiver ? std::holds_alternative<MessageBatch::Messages>(entry)
                                   : std::holds_alternative<MessageBatch::Verdicts>(entry);
  };
  if (frame.flaw.empty() && (frame.greeting.has_value() == greeting_.has_value() ||
                             (frame.entry && !is_for_this_side(*frame.entry)))) {
    frame.flaw = "a frame out of turn";
  }
  if (!frame.flaw.empty()) {
    close({Code::invalid_argument, "a world has sent " + frame.flaw});
    return context_.on_link_change();
  }
  silent_seconds_ = 0;
  if (frame.entry) return arrived_.push_back(std::move(frame));
  *unused_bytes_ -= frame.bytes;
  if (!frame.greeting) return;
  greeting_ = std::move(frame.greeting);
  context_.on_link_change();
}

std::optional<MessageBatch::Entry> PeerLink::take() {
  if (arrived_.empty()) return std::nullopt;
  const Greeting& greeting = greeting_.value();
  if (!describe_mismatch(greeting, context_.peer(greeting.world)).empty()) {
    close({Code::aborted, "a later copy of that world has been heard from"});
    return std::nullopt;
  }
  *unused_bytes_ -= arrived_.front().bytes;
  MessageBatch::Entry entry = std::move(arrived_.front().entry).value();
  arrived_.pop_front();
  source_of(entry).world = greeting.world;
  source_of(entry).players_url = greeting.players_url;
  if (auto* const messages = std::get_if<MessageBatch::Messages>(&entry)) {
    messages->players_can_follow = !context_.players_url.empty();
  }
  return entry;
}

void PeerLink::greet(const std::string& world) {
  v1::ExchangeFrame frame;
  v1::ExchangeFrame::Hello& hello = *frame.mutable_hello();
  hello.set_world(context_.name());
  hello.set_to(world);
  hello.set_timeline(context_.state().stamp().timeline);
  for (const History::Timeline& timeline : context_.state().history().timelines) {
    v1::ExchangeFrame::Hello::Timeline& encoded = *hello.add_timelines();
    encoded.set_id(timeline.id);
    encoded.set_first_revision(timeline.first_revision);
  }
  hello.set_revision(context_.state().history().last_revision);
  hello.set_players_url(context_.players_url);
  if (const Peer* const peer = context_.peer(world)) hello.set_received(peer->received);
  send_once_durable(frame.SerializeAsString());
}

// A daemon that has started paused has made no revision in its own timeline yet.
void PeerLink::send(MessageBatch::Entry entry) {
  const History& history = context_.state().history();
  source_of(entry) = {"", history.timelines.back().id, history.last_revision};
  v1::ExchangeFrame frame;
  frame.set_entry(encode_entry(entry));
  send_once_durable(frame.SerializeAsString());
}

void PeerLink::send_once_durable(std::string frame) {
  context_.promises.add([weak = weak_from_this(), frame = std::move(frame)]() mutable {
    const std::shared_ptr<PeerLink> self = weak.lock();
    if (!self || self->closed_) return;
    self->link_->send(std::move(frame));
    self->greeted_ = true;
  });
}

void PeerLink::close(const Status& why) {
  if (closed_) return;
  closed_ = why;
  arrived_.clear();
  link_->close(why);
}

void PeerLink::on_second() {
  if (closed_) return;
  if (++silent_seconds_ > max_silent_seconds) {
    return close(
        {Code::unavailable, greeting_ ? "the link has fallen silent" : "there is no answer"});
  }
  if (greeted_) link_->send({});
}

}  // namespace orrery::server
