#pragma once

#include <string>

#include "cli/inspector/watched_views.hpp"

namespace orrery::cli::inspector {

/// Answers a `ValuesRequest` of protocol.d.ts with the outlines of each view's values. A view that
/// fails has an error in its place, and the others are still answered. Throws
/// `std::invalid_argument` for a malformed request.
std::string read_values(WatchedViews& views, const std::string& json);

}  // namespace orrery::cli::inspector
