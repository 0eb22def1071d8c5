#include "base/text_file.hpp"

#include <absl/strings/str_replace.h>
#include <fmt/core.h>

#include <cerrno>
#include <fstream>
#include <system_error>

#include "base/limits.hpp"

namespace orrery::server {

std::string read_text_file(const std::filesystem::path& path, std::string_view kind) {
  std::string text(mebibyte + 1, '\0');
  std::ifstream file(path, std::ios::binary);
  file.read(text.data(), static_cast<std::streamsize>(text.size()));
  if (!file && !file.eof()) {
    throw std::system_error(errno, std::generic_category(),
                            fmt::format("cannot read the {} {}", kind, path.string()));
  }
  const std::string_view read(text.data(), file.gcount());
  if (read.size() > mebibyte) {
    throw std::runtime_error(
        fmt::format("{}: a {} is at most {} bytes", path.string(), kind, mebibyte));
  }
  if (read.find('\0') != std::string::npos) {
    throw std::runtime_error(
        fmt::format("{}:1: a {} must be text, saved as UTF-8", path.string(), kind));
  }
  // Concatenated files have a byte-order mark at the start of each part.
  return absl::StrReplaceAll('\n' + std::string(read), {{"\n\uFEFF", "\n"}}).substr(1);
}

}  // namespace orrery::server
