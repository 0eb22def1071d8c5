// Converts to and from the messages of stored.proto. Malformed input decodes to nullopt.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "state/catalog.hpp"
#include "state/checkpoint.hpp"
#include "state/record.hpp"
#include "state/write.hpp"

namespace orrery::server {

/// A data directory holds writes and verdicts as they were on the wire. The codecs for those belong
/// to the gRPC layer, which injects them through this struct.
struct WireCodec {
  Write (*decode_write)(const std::shared_ptr<const Request>& request, const Catalog& catalog,
                        host::Format format);
  std::string (*encode_verdicts)(const Outcome& outcome);
};

/// Leaves out the timeline and the schema version.
std::string encode_record(const Record& record);
std::optional<Record> decode_record(std::string_view bytes);

std::string encode_checkpoint(const Checkpoint& checkpoint);
std::optional<Checkpoint> decode_checkpoint(std::string_view bytes);

}  // namespace orrery::server
