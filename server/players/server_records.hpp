// Writes what a client is sent, each onto the end of a message. See docs/protocol.md.
#pragma once

#include <span>
#include <string>

#include "state/player_session.hpp"

namespace orrery::server {

struct WelcomeRecord {
  std::uint64_t timeline = 0;
  StreamId stream = 0;
  bool resumed = false;
  std::uint64_t sequence = 0;
  double tick_rate = 0;
  std::uint64_t frame_ticks = 0;
  std::uint64_t message_bytes = 0;
  std::uint64_t inputs_per_second = 0;
  std::string_view account;
  std::string_view schema;
};

void append_heartbeat(std::string& message);
void append_welcome(std::string& message, const WelcomeRecord& welcome);
void append_frame(std::string& message, std::string_view bits);
void append_verdicts(std::string& message, std::uint64_t through,
                     std::span<const PlayerVerdict> verdicts);
void append_event(std::string& message, std::size_t index, std::uint64_t tick, const Value& event);

}  // namespace orrery::server
