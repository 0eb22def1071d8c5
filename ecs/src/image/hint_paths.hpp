// Matches the paths in renames and discards against the dotted names of fields. A path may leave
// out indices, so "slots.count" stands for the count of every slot.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "orrery/shape.hpp"
#include "schedule/migration_hints.hpp"

namespace orrery::detail {

/// Takes the first step, and the dot after it, off the front of a path.
std::string_view pop_step(std::string_view& path);
/// Returns the step's number, if it is an index.
[[nodiscard]] std::optional<std::size_t> index_in(std::string_view step);
[[nodiscard]] std::string without_indices(std::string_view path);

/// Whether `path` is `outer` or is nested in it, as "a.b" and "a.3.b.c" are in "a.b".
[[nodiscard]] bool lies_within(std::string_view path, std::string_view outer);
/// Whether the path names one of the fields, a struct or array of them, or a part of one.
[[nodiscard]] bool has_path(std::span<const Field> fields, std::string_view path);

/// Returns the renames that are of things inside `owner`, with paths that start from there.
[[nodiscard]] std::vector<MigrationHints::Rename> renames_within(const MigrationHints& hints,
                                                                 std::string_view owner);

/// Returns the name of each stored field after the renames. A rename stays in a plugin long after
/// it has done its work, and the old name may be reused. So a rename applies only while the new
/// name is not stored, and only if it `exists` in the app.
[[nodiscard]] std::vector<std::string> renamed(std::span<const Field> stored,
                                               std::span<const MigrationHints::Rename> renames,
                                               const std::function<bool(std::string_view)>& exists);

}  // namespace orrery::detail
