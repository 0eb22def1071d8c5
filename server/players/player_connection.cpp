#include "players/player_connection.hpp"

#include <fmt/core.h>

#include "base/log.hpp"
#include "players/server_records.hpp"
#include "state/packed_value.hpp"

namespace orrery::server {
namespace {

/// What a record costs of the allowance if it is no input.
constexpr double bare_record_cost = 0.25;

FrameEncoder encoder_for(const Settings& settings) {
  const auto bandwidth = static_cast<double>(settings.players.bandwidth_bytes);
  const double frame_seconds = 1 / std::min(settings.players.frame_rate, settings.tick_rate);
  return {bandwidth / settings.tick_rate, bandwidth * std::max(0.25, 2 * frame_seconds)};
}

[[noreturn]] void close_as_malformed(const std::string& reason) {
  throw CloseError(CloseCode::malformed, reason);
}

}  // namespace

PlayerConnection::PlayerConnection(const std::shared_ptr<PlayerSocket>& socket,
                                   Authenticate authenticate, Mailbox& mailbox,
                                   const Settings& settings, Metrics& metrics)
    : socket_(socket),
      authenticate_(std::move(authenticate)),
      mailbox_(mailbox),
      settings_(settings),
      metrics_(metrics),
      allowance_(static_cast<double>(settings.limits.player_inputs_per_second), burst_inputs),
      encoder_(encoder_for(settings)) {}

void PlayerConnection::on_message(std::string_view message) {
  const std::shared_ptr<PlayerSocket> socket = socket_.lock();
  if (!socket || closed_) return;
  try {
    if (message.empty()) close_as_malformed("a message is empty");
    // An Acknowledge that comes with an input is free.
    const std::uint64_t sequence = admission_.sequence;
    std::size_t records = 0;
    for (; !message.empty(); ++records) {
      std::visit([&](const auto& record) { receive(*socket, record); },
                 take_client_record(message));
    }
    const std::size_t paid_for = 2 * (admission_.sequence - sequence);
    spend(bare_record_cost * static_cast<double>(records - std::min(records, paid_for)));
  } catch (const CloseError& error) {
    closed_ = true;
    socket->close(error.code(), error.what());
  }
}

void PlayerConnection::on_closed(bool left) {
  closed_ = true;
  if (!account_.empty()) mailbox_.push({shared_from_this(), Mailbox::Closed{left}});
}

void PlayerConnection::receive(PlayerSocket& socket, const HelloRecord& hello) {
  if (!account_.empty()) close_as_malformed("Hello came twice");
  Identity identity = authenticate_(hello.credential);
  account_ = identity.account;
  socket.mark_authenticated();
  mailbox_.push({shared_from_this(), Mailbox::Hello{std::move(identity), hello.stream,
                                                    hello.acknowledged, socket.address()}});
}

void PlayerConnection::receive(PlayerSocket& /*socket*/, const InputRecord& input) {
  if (!admission_.schema) close_as_malformed("an input came before Welcome");
  const std::size_t cost =
      (input.value.size() + bytes_per_counted_input - 1) / bytes_per_counted_input;
  spend(static_cast<double>(std::max<std::size_t>(cost, 1)));
  if (input.sequence != admission_.sequence + 1) {
    close_as_malformed(
        fmt::format("input {} came where {} was next", input.sequence, admission_.sequence + 1));
  }
  if (input.sequence > admission_.acknowledged + input_window) {
    throw CloseError(
        CloseCode::flood,
        fmt::format("over {} inputs came whose verdicts were not acknowledged", input_window));
  }
  const std::vector<const Type*>& types = admission_.schema->inputs;
  if (input.type >= types.size()) {
    close_as_malformed(fmt::format("the game accepts no input of type {}", input.type));
  }
  const Type& type = *types[input.type];
  try {
    check_packed_value(type, input.value);
  } catch (const StatusError& error) {
    close_as_malformed(error.what());
  }
  PlayerBatch::Input checked{admission_.stream, ++admission_.sequence, admission_.acknowledged,
                             type.name(), Bytes(input.value.begin(), input.value.end())};
  mailbox_.push(
      {shared_from_this(), Mailbox::Input{std::move(checked), input.timeline, input.tick}});
}

void PlayerConnection::receive(PlayerSocket& /*socket*/, const AcknowledgeRecord& acknowledge) {
  if (!admission_.schema) close_as_malformed("an Acknowledge came before Welcome");
  if (acknowledge.through > settled_) {
    close_as_malformed(
        fmt::format("input {} is acknowledged, but has no verdict yet", acknowledge.through));
  }
  admission_.acknowledged = std::max(admission_.acknowledged, acknowledge.through);
}

void PlayerConnection::spend(double inputs) {
  if (inputs == 0 || allowance_.take(inputs, Time::clock::now())) return;
  throw CloseError(CloseCode::flood, fmt::format("inputs came faster than {} a second",
                                                 settings_.limits.player_inputs_per_second));
}

template <class Task>
void PlayerConnection::on_socket_thread(Task task) {
  const std::shared_ptr<PlayerSocket> socket = socket_.lock();
  if (!socket) return;
  socket->post([self = shared_from_this(), task = std::move(task)]() mutable {
    const std::shared_ptr<PlayerSocket> open = self->socket_.lock();
    if (open && !self->closed_) task(*open);
  });
}

void PlayerConnection::post_welcome(Admission admission, Records welcome) {
  on_socket_thread(
      [this, admission = std::move(admission), welcome = std::move(welcome)](PlayerSocket& socket) {
        admission_ = admission;
        send(socket, {}, welcome);
      });
}

void PlayerConnection::post(std::shared_ptr<PlayerFrame> frame, Records records) {
  if (frame) frame_posted_ = true;
  on_socket_thread([this, frame = std::move(frame), records = std::move(records)](auto& socket) {
    std::string message;
    if (frame) encode(socket, *frame, message);
    const bool has_frame = !message.empty();
    send(socket, std::move(message), records);
    frame_unsent_ = frame_unsent_ || has_frame;
  });
}

void PlayerConnection::encode(PlayerSocket& socket, PlayerFrame& frame, std::string& message) {
  frame_posted_ = false;
  if (frame_unsent_ && socket.is_sending()) {
    encoder_.stop_sharing();
    ++metrics_.player_frames_skipped;
    return;
  }
  try {
    frame.materialize();
  } catch (const StatusError& error) {
    // The limits on copies are the operator's, so this player is not at fault.
    if (!std::exchange(warned_, true)) {
      log::write(log::Level::warn, "a player's frames are left out",
                 {{"account", account_}, {"cause", error.what()}});
    }
    ++metrics_.player_frames_skipped;
    return;
  }
  const FrameEncoder::Result result = encoder_.encode(frame, message);
  ++metrics_.player_frames;
  metrics_.player_updates += result.updates;
  if (!result.complete) ++metrics_.player_frames_over_budget;
}

void PlayerConnection::send(PlayerSocket& socket, std::string message, const Records& records) {
  frame_unsent_ = frame_unsent_ && socket.is_sending();
  settled_ = std::max(settled_, records.settled);
  message += records.bytes;
  if (message.empty()) return;
  sent_lately_ = true;
  socket.send(std::move(message));
}

void PlayerConnection::post_heartbeat() {
  on_socket_thread([this](PlayerSocket& socket) {
    if (!sent_lately_) {
      Records heartbeat;
      append_heartbeat(heartbeat.bytes);
      send(socket, {}, heartbeat);
    }
    sent_lately_ = false;
  });
}

void PlayerConnection::post_close(CloseCode code, std::string reason) {
  on_socket_thread([this, code, reason = std::move(reason)](PlayerSocket& socket) {
    closed_ = true;
    socket.close(code, reason);
  });
}

}  // namespace orrery::server
