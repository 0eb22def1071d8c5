// The functions of orrery/host/messages.hpp that read the outbox, and that encode what leaves a
// world. docs/formats.md gives the encodings.

#include <algorithm>

#include "image/group_image.hpp"
#include "schedule/app_state.hpp"

namespace orrery::host {
namespace {

using namespace detail;

/// Returns what `write(ImageWriter&)` writes.
template <class Write>
Bytes written_by(const App& app, Write write) {
  Image& buffer = AppState::of(app).encoding_buffer;
  ImageWriter out(buffer);
  write(out);
  Bytes bytes(buffer.bytes().begin(), buffer.bytes().end());
  std::ranges::fill(buffer.bytes(), std::byte{});
  buffer.shrink(bytes.size());
  return bytes;
}

void write_type(ImageWriter& out, const Type& type) {
  out.text(type.name());
  out.put(type.kind());
  out.fields(type.schema().fields);
}

}  // namespace

std::vector<OutboxInfo> list_outboxes(const App& app) {
  const Outbox& outbox = AppState::of(app).core.outbox;
  std::vector<OutboxInfo> infos;
  for (const auto& [world, queue] : outbox.queues()) {
    const OutgoingMessage& oldest = queue.messages.front();
    infos.push_back({world, queue.messages.size(), queue.bytes, outbox.room_for(world), oldest.id,
                     oldest.wall_time});
  }
  return infos;
}

MessageId answered_through(const App& app, std::string_view world) {
  const Outbox& outbox = AppState::of(app).core.outbox;
  const Outbox::Queue* const queue = outbox.find(world);
  return queue == nullptr ? outbox.last_id : queue->messages.front().id - 1;
}

const Departures& departures(const App& app) { return AppState::of(app).core.outbox.departures; }

EncodedMessages encode_messages(const App& app, std::string_view world, const MessageRange& range) {
  const Outbox::Queue* const queue = AppState::of(app).core.outbox.find(world);
  if (queue == nullptr) return {};
  const auto& waiting = queue->messages;
  const auto end =
      waiting.begin() + static_cast<std::ptrdiff_t>(std::min(range.window, waiting.size()));
  auto next = std::ranges::upper_bound(waiting.begin(), end, range.after, {}, &OutgoingMessage::id);

  EncodedMessages encoded;
  std::vector<const Type*> types;
  for (std::size_t bytes = 0; next != end && bytes < range.bytes; ++next) {
    Bytes body = written_by(app, [&](ImageWriter& out) {
      const WriteValue write_value = [&](const Value& value) {
        const std::size_t number = std::ranges::find(types, &value.type()) - types.begin();
        if (number == types.size()) types.push_back(&value.type());
        out.count(number);
        out.records(value.type(), {{value.record()}});
      };
      write_value(next->value);
      write_group(out, next->group, write_value, OuterLinks::left_out);
    });
    bytes += body.size();
    encoded.messages.push_back({next->id, std::move(body)});
  }
  for (const Type* type : types) {
    encoded.types.push_back(written_by(app, [&](ImageWriter& out) { write_type(out, *type); }));
  }
  return encoded;
}

MessageVerdict encode_verdict(const App& app, MessageId id, const Verdict& verdict) {
  constexpr std::size_t max_reason_bytes = 4096;
  MessageVerdict encoded{id, verdict.outcome, verdict.reason};
  if (encoded.reason.size() > max_reason_bytes) {
    std::size_t size = max_reason_bytes;
    while (size > 0 && (static_cast<unsigned char>(encoded.reason[size]) & 0xC0) == 0x80) --size;
    encoded.reason.resize(size);
  }
  if (verdict.outcome != Verdict::Outcome::accepted || !verdict.reply) return encoded;
  const Value& reply = *verdict.reply;
  encoded.reply = written_by(app, [&](ImageWriter& out) {
    out.fields(reply.type().schema().fields);
    out.records(reply.type(), {{reply.record()}});
  });
  if (encoded.reply.size() <= max_message_bytes) return encoded;
  return {id, verdict.outcome, "the reply is larger than a message may be"};
}

}  // namespace orrery::host
