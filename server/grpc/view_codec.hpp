#pragma once

#include <orrery/v1/world.pb.h>

#include "grpc/decode_context.hpp"
#include "views/view.hpp"

namespace orrery::server {

/// An invalid view carries its own error, and does not fail the whole request.
ViewChanges decode_view_changes(const v1::WatchRequest& request, const DecodeContext& context);

}  // namespace orrery::server
