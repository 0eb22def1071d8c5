#pragma once

#include <orrery/v1/world.pb.h>

#include "grpc/decode_context.hpp"
#include "views/view.hpp"

namespace orrery::server {

/// A view that is invalid gets its error, and does not refuse the request.
ViewChanges decode_view_changes(const v1::WatchRequest& request, const DecodeContext& context);

}  // namespace orrery::server
