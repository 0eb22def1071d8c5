#pragma once

#include "state/catalog.hpp"
#include "state/write.hpp"

namespace orrery::server {

/// A data directory holds writes and verdicts as they were on the wire. The codecs for those belong
/// to the gRPC layer, which injects them through this struct.
struct WireCodec {
  Write (*decode_write)(const std::shared_ptr<const Request>& request, const Catalog& catalog);
  std::string (*encode_verdicts)(const Outcome& outcome);
};

}  // namespace orrery::server
