#pragma once

#include <orrery/v1/control.pb.h>

#include <orrery/host/timers.hpp>

#include "grpc/decode_context.hpp"

namespace orrery::server {

host::TimerFilter decode_timer_filter(const v1::ListTimersRequest& request,
                                      const DecodeContext& context);

/// Encodes everything except the stamp. It omits each value that no longer fits the response.
void encode_timers(const host::TimerList& list, v1::ListTimersResponse& out);

}  // namespace orrery::server
