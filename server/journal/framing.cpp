#include "journal/framing.hpp"

#include <fmt/core.h>
#include <xxhash.h>

#include "journal/directory_listing.hpp"

namespace orrery::server {

std::uint64_t checksum_of(std::string_view bytes, std::uint64_t seed) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

std::string Signature::bytes() const {
  std::string bytes(magic);
  append_number(bytes, version);
  append_number(bytes, static_cast<std::uint32_t>(checksum_of(bytes)));
  return bytes;
}

std::optional<host::Format> Signature::format_of(std::string_view file,
                                                 const std::string& path) const {
  if (file.size() < size) return std::nullopt;
  const Signature found{magic, number_at<std::uint32_t>(file, magic.size())};
  if (!file.starts_with(found.bytes()) || found.version == 0) return std::nullopt;
  if (found.version <= version) return static_cast<host::Format>(found.version);
  throw std::runtime_error(
      fmt::format("{} is of format version {}, and this release reads up to {}; use a later one",
                  path, found.version, version));
}

std::unique_ptr<File> write_atomically(Disk& disk, const std::string& name,
                                       const std::function<void(File&)>& fill) {
  std::unique_ptr<File> file = disk.create(temporary_name(name));
  try {
    fill(*file);
    file->sync();
    disk.rename(temporary_name(name), name);
  } catch (...) {
    // A full disk gets its space back.
    remove_if_possible(disk, temporary_name(name));
    throw;
  }
  disk.sync();
  return file;
}

}  // namespace orrery::server
