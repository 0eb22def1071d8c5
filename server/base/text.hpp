#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>

namespace orrery::server {

/// The same bytes, with no copy and no check.
inline std::string_view as_characters(std::span<const std::byte> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

[[nodiscard]] bool is_utf8(std::string_view text);

/// `text`, with each byte that is not part of valid UTF-8 replaced by U+FFFD.
std::string valid_utf8(std::string_view text);

/// `text` as valid UTF-8 on one line: control characters become JSON's escapes.
std::string one_line(std::string_view text);

/// `text` as a JSON string, quotes included.
std::string json_string(std::string_view text);

/// Reads a text file of at most 1 MiB, and strips byte-order marks. Throws `std::runtime_error`,
/// whose message calls the file by `kind`, such as "config file".
std::string read_text_file(const std::filesystem::path& path, std::string_view kind);

}  // namespace orrery::server
