// The section of an image that holds the outbox, and the messages that wait for their handlers.
#pragma once

#include <cstdint>
#include <span>

#include "image/migration.hpp"
#include "image/writer.hpp"

namespace orrery::detail {

/// Sets the flag, by type id, of each type that the section holds a value of.
void flag_types_in_messages(const WorldCore& core, std::span<std::uint8_t> has_values);
void save_messages(const WorldCore& core, ImageWriter& out);
/// The entities and the timers must have been restored.
void restore_messages(WorldCore& core, ImageReader& in, Migration& migration);

}  // namespace orrery::detail
