#include "players/server_records.hpp"

#include <bit>

#include "base/text.hpp"
#include "state/packed_value.hpp"

namespace orrery::server {
namespace {

static_assert(std::endian::native == std::endian::little);

enum class ServerKind : std::uint8_t { heartbeat, welcome, frame, verdicts, event };

template <class Number>
void put_fixed(std::string& out, Number number) {
  out.append(reinterpret_cast<const char*>(&number), sizeof number);
}

void put_varint(std::string& out, std::uint64_t number) {
  for (; number >= 0x80; number >>= 7) out += static_cast<char>(number | 0x80);
  out += static_cast<char>(number);
}

void put_text(std::string& out, std::string_view text) {
  put_varint(out, text.size());
  out += text;
}

void put_record(std::string& message, ServerKind kind, std::string_view body) {
  put_fixed(message, kind);
  put_text(message, body);
}

}  // namespace

void append_heartbeat(std::string& message) { put_record(message, ServerKind::heartbeat, {}); }

void append_welcome(std::string& message, const WelcomeRecord& welcome) {
  std::string body;
  put_fixed(body, welcome.timeline);
  put_fixed(body, welcome.stream);
  put_fixed(body, welcome.resumed);
  put_varint(body, welcome.sequence);
  put_fixed(body, welcome.tick_rate);
  put_varint(body, welcome.frame_ticks);
  put_varint(body, welcome.message_bytes);
  put_varint(body, welcome.inputs_per_second);
  put_text(body, welcome.account);
  put_text(body, welcome.schema);
  put_record(message, ServerKind::welcome, body);
}

void append_frame(std::string& message, std::string_view bits) {
  put_record(message, ServerKind::frame, bits);
}

void append_verdicts(std::string& message, std::uint64_t through,
                     std::span<const PlayerVerdict> verdicts) {
  std::string body;
  put_varint(body, through);
  for (const PlayerVerdict& verdict : verdicts) {
    put_varint(body, verdict.sequence);
    put_fixed(body, verdict.outcome);
    put_text(body, valid_utf8(verdict.reason));
    put_text(body, as_characters(verdict.reply));
  }
  put_record(message, ServerKind::verdicts, body);
}

void append_event(std::string& message, std::size_t index, std::uint64_t tick, const Value& event) {
  std::string body;
  put_varint(body, index);
  put_varint(body, tick);
  body += as_characters(pack_value(event));
  put_record(message, ServerKind::event, body);
}

}  // namespace orrery::server
