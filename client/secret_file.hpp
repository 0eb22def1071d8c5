// Reads the files that hold tokens, keys and certificates. Each function throws
// `std::invalid_argument`, which names the flag and the file.
#pragma once

#include <string>

namespace orrery::client {

/// Reads a file or a pipe of at most 1 MiB, and strips byte-order marks.
std::string read_secret(const char* flag, const std::string& path);

/// Returns an empty string for an empty path.
std::string read_pem(const char* flag, const std::string& path);

[[noreturn]] void throw_bad_file(const char* flag, const std::string& path, const std::string& why);

}  // namespace orrery::client
