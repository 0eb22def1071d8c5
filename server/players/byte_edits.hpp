#pragma once

#include <span>

#include "players/bit_writer.hpp"

namespace orrery::server {

/// Writes the edits that make `before` into `after`. They are short where bytes changed in place,
/// or where one run of them was inserted or removed.
void write_byte_edits(BitWriter& out, std::span<const std::byte> before,
                      std::span<const std::byte> after);

}  // namespace orrery::server
