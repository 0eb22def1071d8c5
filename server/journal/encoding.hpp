// Converts to and from the messages of stored.proto. Malformed input decodes to nullopt.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "journal/wire_codec.hpp"
#include "state/checkpoint.hpp"
#include "state/record.hpp"

namespace orrery::server {

/// Leaves out the timeline and the schema version.
std::string encode_record(const Record& record);
std::optional<Record> decode_record(std::string_view bytes);

std::string encode_checkpoint(const Checkpoint& checkpoint, const WireCodec& codec);
std::optional<Checkpoint> decode_checkpoint(std::string_view bytes);

}  // namespace orrery::server
