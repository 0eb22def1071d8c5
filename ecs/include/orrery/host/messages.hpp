// How a host carries messages between worlds. These functions are for use between ticks. The host
// sees to it that each message is delivered once, and in order.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "orrery/receipt.hpp"

namespace orrery {
class App;
}

namespace orrery::host {

/// Ids rise in the order of sending, across all destinations.
using MessageId = std::uint64_t;

/// A message may take this much, with all that it hands off. So may its encoding.
inline constexpr std::size_t max_message_bytes = std::size_t{4} << 20;

/// The messages for one world that have no answer yet.
struct OutboxInfo {
  std::string world;
  std::size_t messages = 0;
  std::size_t bytes = 0;
  /// How many more bytes this world's messages may take.
  std::size_t room = 0;
  /// The oldest message's id, and the `Tick::wall_time` at which it was sent.
  MessageId first = 0;
  double since = 0;
};

/// Lists the worlds that have messages waiting, by name.
[[nodiscard]] std::vector<OutboxInfo> list_outboxes(const App& app);
/// Returns the highest id up to which all messages for the world have been answered.
[[nodiscard]] MessageId answered_through(const App& app, std::string_view world);

/// Messages with the schemas that they were encoded by, so that another build can read them.
struct EncodedMessages {
  struct Message {
    MessageId id = 0;
    Bytes body;
  };

  std::vector<Bytes> types;
  std::vector<Message> messages;
};

struct MessageRange {
  MessageId after = 0;
  /// Only so many of the oldest messages that wait are considered.
  std::size_t window = SIZE_MAX;
  /// The range ends with the message that reaches this size.
  std::size_t bytes = SIZE_MAX;
};

[[nodiscard]] EncodedMessages encode_messages(const App& app, std::string_view world,
                                              const MessageRange& range = {});

/// A message that waits for its handler, or has been refused.
struct Delivery {
  /// Its key in `arrivals`.
  std::uint64_t arrival = 0;
  /// The verdict is final at once if the message does not fit, and otherwise after the next tick.
  Receipt receipt;
};

/// Queues the messages for the next tick. Those in `refusals` are refused instead, with that
/// reason.
[[nodiscard]] std::vector<Delivery> deliver_messages(
    App& app, const std::string& from, const EncodedMessages& encoded,
    const std::map<MessageId, std::string>& refusals = {});

/// For each hand-off that the latest tick accepted: the handle that each entity now has, by the one
/// that it had.
using Arrivals = std::map<std::uint64_t, std::map<Entity, Entity>>;
[[nodiscard]] const Arrivals& arrivals(const App& app);

/// The entities that the latest tick handed off, by the message that carries them.
using Departures = std::map<MessageId, std::vector<Entity>>;
[[nodiscard]] const Departures& departures(const App& app);

/// A verdict as it travels back.
struct MessageVerdict {
  MessageId id = 0;
  Verdict::Outcome outcome = Verdict::Outcome::unread;
  std::string reason{};
  /// The reply with its fields, or empty.
  Bytes reply{};
};

[[nodiscard]] MessageVerdict encode_verdict(const App& app, MessageId id, const Verdict& verdict);

enum class Answered : std::uint8_t { nothing, message, hand_off };

/// Takes the message out of the outbox, and has its Answer handled in the next tick. A hand-off
/// that was not accepted comes back now. A verdict for no waiting message is ignored.
Answered answer_message(App& app, const std::string& world, const MessageVerdict& verdict);

}  // namespace orrery::host
