#pragma once

#include <cstdint>
#include <span>

#include "storage/storage.hpp"

namespace orrery::detail {

/// Sums a digest of each entity, component, link, resource and timer. A sum does not depend on
/// order, and each digest starts from its type's name and not its id, so equal worlds have equal
/// hashes.
[[nodiscard]] std::uint64_t hash_of(const Storage& storage, std::span<const Type* const> types);

}  // namespace orrery::detail
