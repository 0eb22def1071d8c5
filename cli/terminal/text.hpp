#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace orrery::cli {

/// Selects UTF-8, the encoding of the world's text, whatever the user's locale. Call this before
/// the other functions here.
void use_utf8();

bool is_utf8(std::string_view text);

/// Escapes whatever a terminal would interpret instead of showing: control characters, marks that
/// change the direction of text, and bytes that are not UTF-8.
std::string printable(std::string_view text);

/// Returns how many terminal columns printable text takes.
std::size_t display_width(std::string_view text);

/// Wraps text in double quotes, and escapes the quotes and backslashes inside it.
std::string in_quotes(std::string_view text);

/// Formats a count with its noun: "1 entity", "2 entities".
std::string format_count(std::uint64_t count, std::string_view one, std::string_view many);

/// Formats a size as "512 B" or "1.5 MiB".
std::string format_bytes(std::uint64_t bytes);

}  // namespace orrery::cli
