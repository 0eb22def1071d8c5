#include "grpc/timer_codec.hpp"

#include "base/call.hpp"
#include "grpc/value_codec.hpp"
#include "state/value_size.hpp"

namespace orrery::server {
namespace {

/// Returns the bytes that the value has taken, or 0 if it would take more than `room`.
std::size_t add_timer_value(const Value& event, std::size_t room, v1::Timer& out) {
  constexpr std::size_t framing_bytes = 12;
  if (min_wire_bytes(event) > room) return 0;
  encode_struct(event, *out.mutable_value());
  const std::size_t bytes = framing_bytes + out.value().ByteSizeLong();
  if (bytes <= room) return bytes;
  out.clear_value();
  return 0;
}

}  // namespace

host::TimerFilter decode_timer_filter(const v1::ListTimersRequest& request,
                                      const DecodeContext& context) {
  constexpr std::size_t max_timers_listed = 10'000;
  require_at_most(request.limit(), max_timers_listed, "the limit of timers to list");
  host::TimerFilter filter{.owner = Entity(request.owner()), .max_bytes = 16 * mebibyte};
  if (!request.type().empty()) filter.type = &context.catalog.type(request.type(), event_kinds);
  if (request.limit() != 0) filter.limit = request.limit();
  return filter;
}

void encode_timers(const host::TimerList& list, v1::ListTimersResponse& out) {
  out.set_matched(list.matched);
  for (const host::TimerInfo& timer : list.timers) {
    v1::Timer& encoded = *out.add_timers();
    encoded.set_id(static_cast<std::uint64_t>(timer.id));
    encoded.set_type(timer.event.type().name());
    encoded.set_due_tick(timer.due_tick);
    encoded.set_period_ticks(timer.period_ticks);
    encoded.set_owner(timer.owner.id());
    encoded.set_omitted(true);
  }
  std::size_t room = max_response_bytes - std::min(out.ByteSizeLong(), max_response_bytes);
  for (int i = 0; i < out.timers_size(); ++i) {
    v1::Timer& encoded = *out.mutable_timers(i);
    const std::size_t bytes = add_timer_value(list.timers[i].event, room, encoded);
    encoded.set_omitted(bytes == 0);
    room -= bytes;
  }
}

}  // namespace orrery::server
