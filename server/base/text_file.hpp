#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace orrery::server {

/// Reads a text file of at most 1 MiB, and strips byte-order marks. Throws `std::runtime_error`,
/// whose message calls the file by `kind`, such as "config file".
std::string read_text_file(const std::filesystem::path& path, std::string_view kind);

}  // namespace orrery::server
