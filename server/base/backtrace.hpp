#pragma once

#include <span>
#include <string>
#include <vector>

namespace orrery::server {

/// Describes each address of this process's code, with its function, and its file and line where
/// the code has debug information. The first is the instruction that was running, and the rest are
/// return addresses.
std::vector<std::string> describe_frames(std::span<void* const> frames);

}  // namespace orrery::server
