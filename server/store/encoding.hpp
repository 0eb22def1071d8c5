// To and from the messages of stored.proto. Decoding gives nothing for what is malformed.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "simulation/checkpoint.hpp"
#include "simulation/entry.hpp"

namespace orrery::server {

/// Leaves out the timeline and the schema version.
std::string encode_entry(const Entry& entry);
std::optional<Entry> decode_entry(std::string_view bytes);

std::string encode_checkpoint(const Checkpoint& checkpoint);
std::optional<Checkpoint> decode_checkpoint(std::string_view bytes);

}  // namespace orrery::server
