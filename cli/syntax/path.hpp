#pragma once

#include <string>
#include <string_view>
#include <vector>

// A path is steps joined by dots, such as `items.3.count`. A step may be a map's key, which can be
// any text. The daemon takes a backslash before a key's dots and backslashes. A user may also put a
// backslash before any other character, or write the key in double quotes.
namespace orrery::cli {

/// Returns the position of the first of `symbols` that is not part of an escaped or quoted key, or
/// else the word's size.
std::size_t find_outside_keys(std::string_view word, std::string_view symbols);

/// Converts a path from the user's spelling to the daemon's. Rejects an empty step unless it is in
/// quotes, since it is most likely a script's unset variable.
std::string parse_path(std::string_view typed);

/// Splits a path that has the daemon's spelling, and removes the escapes.
std::vector<std::string> steps_of(std::string_view path);

/// Adds a step to a path that has the daemon's spelling, and that may be empty.
std::string with_step(const std::string& path, std::string_view step);

/// Spells a key as a step that a user can type, and that cannot be taken for more than one step.
std::string shown_step(const std::string& key);

/// Returns whether `path` is `prefix`, or leads on from it.
bool is_within(std::string_view path, std::string_view prefix);

/// Returns the length of the string in double quotes that starts `text`, with both quotes, or the
/// text's size if it does not end.
std::size_t quoted_length(std::string_view text);

/// Reads a string in double quotes, with the escapes of JSON, or rejects it.
std::string parse_quoted(std::string_view text);

}  // namespace orrery::cli
