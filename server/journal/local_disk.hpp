#pragma once

#include <filesystem>
#include <memory>

#include "journal/disk.hpp"

namespace orrery::server {

/// Creates the folder if needed, and locks out other writers for as long as the Disk lives.
std::unique_ptr<Disk> open_folder_to_write(const std::filesystem::path& path);
/// Takes no lock, so a live daemon may be writing to the folder.
std::unique_ptr<Disk> open_folder_to_read(const std::filesystem::path& path);

}  // namespace orrery::server
