#pragma once

#include <filesystem>
#include <memory>

#include "journal/disk.hpp"

namespace orrery::server {

/// Makes the folder if need be, and keeps other writers out for as long as the result lives.
std::unique_ptr<Disk> open_folder_to_write(const std::filesystem::path& path);
/// Takes no lock.
std::unique_ptr<Disk> open_folder_to_read(const std::filesystem::path& path);

}  // namespace orrery::server
