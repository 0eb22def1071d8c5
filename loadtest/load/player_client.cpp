#include "load/player_client.hpp"

#include <google/protobuf/struct.pb.h>
#include <google/protobuf/util/json_util.h>

#include <sstream>

namespace orrery::load {
namespace {

enum class ClientRecord : char { hello = 1, input = 2, acknowledge = 4 };
enum class ServerRecord : std::uint8_t { welcome = 1, frame = 2, verdicts = 3 };
constexpr std::uint8_t accepted_outcome = 1;
constexpr std::size_t most_awaited_verdicts = 256;

std::string varint_of(std::uint64_t number) {
  std::string bytes;
  for (; number >= 0x80; number >>= 7) bytes += static_cast<char>(number | 0x80);
  return bytes + static_cast<char>(number);
}

template <class Number>
std::string bytes_of(Number number) {
  return {reinterpret_cast<const char*>(&number), sizeof number};
}

std::string record_of(ClientRecord kind, const std::string& body) {
  return static_cast<char>(kind) + varint_of(body.size()) + body;
}

std::string hello_as_guest(std::string_view secret) {
  const std::uint8_t guest = 0;
  const std::uint64_t no_stream = 0;
  return record_of(ClientRecord::hello, bytes_of(guest) + varint_of(secret.size()) +
                                            std::string(secret) + bytes_of(no_stream) +
                                            varint_of(0));
}

/// Returns the fields of a schema's types or inputs, as "Type.field:f32" with any "/precision".
std::string outline_of(const google::protobuf::Value& types) {
  std::ostringstream text;
  for (const auto& type : types.list_value().values()) {
    auto members = type.struct_value().fields();
    for (const auto& each : members["fields"].list_value().values()) {
      auto field = each.struct_value().fields();
      text << members["name"].string_value() << '.' << field["name"].string_value() << ':'
           << field["type"].string_value();
      if (field.contains("precision")) text << '/' << 1 / field["precision"].number_value();
      text << ' ';
    }
  }
  return text.str();
}

void check_schema(const std::string& json) {
  google::protobuf::Struct schema;
  const bool parsed = google::protobuf::util::JsonStringToMessage(json, &schema).ok();
  auto& members = *schema.mutable_fields();
  if (!parsed || outline_of(members["inputs"]) != "Move.x:f32 Move.z:f32 " ||
      outline_of(members["types"]) !=
          "Transform.position.x:f32/64 Transform.position.y:f32/64 Transform.position.z:f32/64 ") {
    throw std::runtime_error("the schema is not that of the plugin million_players: " + json);
  }
}

}  // namespace

PlayerClient::PlayerClient(std::uint16_t port, std::string_view secret, PlayerTraffic& traffic)
    : traffic_(traffic), socket_(port, "orrery.v1", hello_as_guest(secret)) {}

void PlayerClient::receive() {
  traffic_.bytes += socket_.receive([this](std::string_view message) { read_message(message); });
}

void PlayerClient::move(float x, float z, Clock::time_point due) {
  if (awaited_.size() == most_awaited_verdicts) return;
  std::string message;
  if (acknowledged_ != settled_) {
    message = record_of(ClientRecord::acknowledge, varint_of(settled_));
    acknowledged_ = settled_;
  }
  awaited_.push_back(due);
  const std::uint64_t move_index = 0;
  message +=
      record_of(ClientRecord::input, varint_of(settled_ + awaited_.size()) + varint_of(move_index) +
                                         varint_of(copy_.tick()) + bytes_of(x) + bytes_of(z));
  socket_.send(message);
  ++inputs_sent_;
  ++traffic_.inputs;
}

void PlayerClient::read_message(std::string_view message) {
  for (RecordReader records(message); !records.at_end();) {
    const auto kind = records.fixed<ServerRecord>();
    const std::string_view body = records.bytes();
    if (kind == ServerRecord::welcome) read_welcome(RecordReader(body));
    if (kind == ServerRecord::frame) read_frame(body);
    if (kind == ServerRecord::verdicts) read_verdicts(RecordReader(body));
  }
}

void PlayerClient::read_welcome(RecordReader body) {
  body.fixed<std::uint64_t>();  // The timeline.
  body.fixed<std::uint64_t>();  // The stream.
  body.fixed<std::uint8_t>();   // Whether it was resumed.
  settled_ = acknowledged_ = body.varint();
  body.fixed<double>();  // The tick rate.
  ticks_between_frames_ = body.varint();
  body.varint();  // The most bytes in a message.
  body.varint();  // The most inputs a second.
  body.bytes();   // The account.
  check_schema(std::string(body.bytes()));
}

void PlayerClient::read_frame(std::string_view body) {
  traffic_.updates += copy_.apply(body);
  ++traffic_.frames;
  if (!copy_.complete()) ++traffic_.incomplete_frames;
}

void PlayerClient::read_verdicts(RecordReader body) {
  const std::uint64_t through = body.varint();
  if (through <= settled_ || through > settled_ + awaited_.size()) ++wrong_verdicts_;
  const Clock::time_point now = Clock::now();
  for (; settled_ < through && !awaited_.empty(); ++settled_) {
    traffic_.verdict_ms.push_back(Milliseconds(now - awaited_.front()).count());
    awaited_.pop_front();
  }
  while (!body.at_end()) {
    body.varint();  // The sequence number.
    if (body.fixed<std::uint8_t>() != accepted_outcome) ++wrong_verdicts_;
    body.bytes();  // The reason.
    body.bytes();  // The reply.
  }
}

}  // namespace orrery::load
