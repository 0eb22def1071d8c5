// Digests of values, for checksums. Journals hold the results, so they are part of the stored
// format.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "orrery/detail/type_key.hpp"
#include "schema/layout.hpp"

namespace orrery::detail {

/// All placeholders give one id, since theirs depend on how systems and jobs are numbered. The
/// entity that replaces one is digested then.
[[nodiscard]] inline std::uint64_t id_to_digest(Entity entity) {
  return std::min(entity.id(), std::uint64_t{1} << 63);
}

/// The cells must be adjacent, unless there is only one.
[[nodiscard]] std::uint64_t digest_column(const FieldLayout& field, const std::byte* cells,
                                          std::size_t rows) noexcept;
/// Digests the column of a component that is stored whole.
[[nodiscard]] std::uint64_t digest_whole_column(const Layout& layout, const std::byte* records,
                                                std::size_t rows) noexcept;

/// Returns a sum with a term for each field, so the difference between two results depends only on
/// the fields that differ.
[[nodiscard]] std::uint64_t digest_fields(const Type& type, const void* record,
                                          std::uint64_t seed = 0) noexcept;
/// Digests the fields that the first row of `ref` gives, alike for a record and a patch.
[[nodiscard]] std::uint64_t digest_fields(const ComponentRef& ref, std::uint64_t seed = 0);

}  // namespace orrery::detail
