#pragma once

#include <string>

#include "cli/inspector/point_cloud_cache.hpp"

namespace orrery::cli::inspector {

/// Answers `{"query": QueryRequest, "grid": Grid}` with 4 bytes that give the length of a JSON
/// header, the header, and then the markers, which start at a multiple of 8 bytes. Throws
/// `std::invalid_argument` and `client::CallError`.
std::string map_frame(PointCloudCache& cache, const std::string& json);

}  // namespace orrery::cli::inspector
