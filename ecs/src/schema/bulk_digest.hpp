#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace orrery::detail {

/// Digests a column or a string, nearly as fast as the cache can supply it. The result is the same
/// on every CPU, and is part of the stored format.
[[nodiscard]] std::uint64_t digest_bytes(std::span<const std::byte> bytes) noexcept;

}  // namespace orrery::detail
