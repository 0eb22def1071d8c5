#pragma once

#include <orrery/v1/world.pb.h>

#include "watch/view.hpp"
#include "wire/decoding.hpp"

namespace orrery::server {

/// A view that is invalid gets its error, and does not refuse the request.
ViewChanges decode_view_changes(const v1::WatchRequest& request, const Decoding& decoding);

}  // namespace orrery::server
