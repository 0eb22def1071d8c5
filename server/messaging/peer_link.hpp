#pragma once

#include <atomic>
#include <deque>
#include <memory>
#include <optional>

#include "messaging/greeting.hpp"
#include "messaging/hub_context.hpp"

namespace orrery::server {

/// One end of a link between two worlds. All that it sends, but for heartbeats, waits until the
/// present revision is durable. Only the tick thread may use it, except where noted.
class PeerLink : public std::enable_shared_from_this<PeerLink> {
 public:
  /// The end that dials sends messages, and gets verdicts.
  enum class Side : std::uint8_t { sender, receiver };

  /// These three may be called on any thread, before the tick thread has the object.
  PeerLink(HubContext& context, Side side) : context_(context), side_(side) {}
  [[nodiscard]] Link::Listener listener();
  void attach(std::shared_ptr<Link> link) { link_ = std::move(link); }

  void greet(const std::string& world);
  /// Fills in the entry's source.
  void send(MessageBatch::Entry entry);
  /// Drops the entries that have not been taken.
  void close(const Status& why);
  /// Sends a heartbeat, or closes a link that has been silent.
  void on_second();

  /// Null until the other world has greeted.
  [[nodiscard]] const Greeting* greeting() const { return greeting_ ? &*greeting_ : nullptr; }
  /// Empty while the link is open.
  [[nodiscard]] const std::optional<Status>& closed() const { return closed_; }
  /// Returns the oldest entry that has arrived, if there is one. The link closes instead if the
  /// other world no longer matches what this one knows of it, as when two copies of it run.
  [[nodiscard]] std::optional<MessageBatch::Entry> take();

 private:
  /// A frame as it was decoded. With no member set, it is a heartbeat.
  struct Frame {
    std::optional<Greeting> greeting{};
    std::optional<MessageBatch::Entry> entry{};
    std::size_t bytes = 0;
    /// What is wrong with it.
    std::string flaw{};
  };

  [[nodiscard]] static Frame decode(const std::string& bytes);
  void receive(Frame frame);
  void send_once_durable(std::string frame);

  HubContext& context_;
  const Side side_;
  std::shared_ptr<Link> link_;
  std::optional<Greeting> greeting_;
  std::optional<Status> closed_;
  /// Whether this end's greeting has left.
  bool greeted_ = false;
  int silent_seconds_ = 0;
  std::deque<Frame> arrived_;
  /// The size of the frames that have arrived and have not been used. The listener adds to it.
  const std::shared_ptr<std::atomic<std::size_t>> unused_bytes_ =
      std::make_shared<std::atomic<std::size_t>>(0);
};

}  // namespace orrery::server
