#pragma once

#include <cstdint>

namespace orrery::server {

/// What this process uses, as the kernel counts it.
std::uint64_t resident_bytes();
double cpu_seconds();
std::uint64_t open_files();

}  // namespace orrery::server
