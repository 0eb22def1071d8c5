#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "image/field_matcher.hpp"
#include "orrery/patch.hpp"

namespace orrery::detail {

/// Which stored fields a queued command sets.
struct GivenFields {
  /// A flag for each stored field. If there are none, every field is given.
  std::span<const std::uint8_t> flags{};
  /// The value that the command changes, from which a joined field takes the parts that are not
  /// given. If it is null, they have their defaults.
  const Value* before = nullptr;

  [[nodiscard]] bool has(std::size_t field) const { return flags.empty() || flags[field] != 0; }
};

/// Turns a column for each stored field into a patch of `target`, and reports what is lost.
[[nodiscard]] Patch migrate_columns(FieldMatcher& fields, const Type& target,
                                    std::vector<Column> columns, std::size_t rows,
                                    GivenFields given);

}  // namespace orrery::detail
