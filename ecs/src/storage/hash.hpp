#pragma once

#include <cstdint>
#include <span>

#include "storage/storage.hpp"

namespace orrery::detail {

/// The sum of a digest for each entity, component, link and resource. A sum does not depend on
/// order, and each digest starts from its type's name, not its id.
[[nodiscard]] std::uint64_t hash_of(const Storage& storage, std::span<const Type* const> types);

}  // namespace orrery::detail
