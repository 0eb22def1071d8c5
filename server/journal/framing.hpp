// The framing that segments and snapshots share. docs/formats.md describes both.
#pragma once

#include <cstdint>
#include <cstring>
#include <functional>
#include <memory>
#include <optional>
#include <orrery/host/format.hpp>
#include <stdexcept>
#include <string>
#include <string_view>

#include "journal/disk.hpp"

namespace orrery::server {

/// A file that is not as it was written.
struct CorruptionError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

template <class Number>
void append_number(std::string& bytes, Number number) {
  bytes.append(reinterpret_cast<const char*>(&number), sizeof(number));
}

/// The caller must have checked that the number lies within `bytes`.
template <class Number>
Number number_at(std::string_view bytes, std::size_t offset) {
  Number number;
  std::memcpy(&number, &bytes[offset], sizeof(number));
  return number;
}

std::uint64_t checksum_of(std::string_view bytes, std::uint64_t seed = 0);

/// The first bytes of a file, which are laid out alike in every version.
struct Signature {
  static constexpr std::size_t size = 16;

  /// Exactly 8 characters.
  std::string_view magic;
  std::uint32_t version = static_cast<std::uint32_t>(host::Format::current);

  [[nodiscard]] std::string bytes() const;
  /// Returns the file's format if it starts with this magic. A later version than this one throws,
  /// so it is not taken for damage.
  [[nodiscard]] std::optional<host::Format> format_of(std::string_view file,
                                                      const std::string& path) const;
};

/// Makes a file appear whole or not at all, and survive a power loss. Returns it still open.
std::unique_ptr<File> write_atomically(Disk& disk, const std::string& name,
                                       const std::function<void(File&)>& fill);

}  // namespace orrery::server
