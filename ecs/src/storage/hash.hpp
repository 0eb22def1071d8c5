#pragma once

#include <cstdint>
#include <span>

#include "storage/storage.hpp"

namespace orrery::detail {

/// Sums a digest of each entity, component, link, resource and timer. A sum does not depend on
/// order, and each digest starts from its type's name and not its id, so equal worlds have equal
/// hashes.
[[nodiscard]] std::uint64_t hash_of(const Storage& storage, std::span<const Type* const> types);

// The terms of that sum.

[[nodiscard]] std::uint64_t hash_of_ids(std::span<const Entity> entities);
/// `columns` has the entities' values for each field of a table component.
[[nodiscard]] std::uint64_t hash_of_component(const Type& type, std::span<const Entity> entities,
                                              std::span<const ColumnView> columns);
[[nodiscard]] std::uint64_t hash_of_component(const Type& type, const Chunk& chunk);
/// Digests a sparse component, a relation or a resource. Any other type gives 0.
[[nodiscard]] std::uint64_t hash_of_records(const Storage& storage, const Type& type);

[[nodiscard]] std::uint64_t hash_of_sum(std::uint64_t sum, std::size_t entities);

}  // namespace orrery::detail
