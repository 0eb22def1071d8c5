#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace orrery::server {

/// A file that a person wrote, of at most 1 MiB, less byte-order marks. Throws
/// `std::runtime_error`, which calls it by `kind`, such as "config file".
std::string read_text_file(const std::filesystem::path& path, std::string_view kind);

}  // namespace orrery::server
