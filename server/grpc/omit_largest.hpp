#pragma once

#include <algorithm>
#include <vector>

#include "base/call.hpp"

namespace orrery::server {

/// Calls `omit` on the largest of `parts`, which lie within `response`, until clients can accept
/// the response. So one huge value does not cost a caller all the others.
template <class Response, class Part, class Omit>
void omit_largest(const Response& response, std::vector<Part*> parts, const Omit& omit) {
  std::size_t bytes = stamp_bytes + response.ByteSizeLong();
  if (bytes <= max_response_bytes) return;
  std::ranges::sort(parts, std::greater(), &Part::GetCachedSize);
  for (Part* part : parts) {
    bytes -= part->ByteSizeLong();
    omit(*part);
    bytes += part->ByteSizeLong();
    if (bytes <= max_response_bytes) return;
  }
}

}  // namespace orrery::server
