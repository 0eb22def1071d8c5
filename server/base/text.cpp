#include "base/text.hpp"

#include <absl/strings/str_replace.h>
#include <fmt/core.h>

#include <cerrno>
#include <fstream>
#include <system_error>

#include "base/limits.hpp"

namespace orrery::server {
namespace {

/// The length of the well-formed character that `text` starts with, or 0.
std::size_t character_length(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) return 1;
  if (lead < 0xC2 || lead > 0xF4) return 0;
  const std::size_t length = lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
  if (text.size() < length) return 0;

  // The second byte's range rules out overlong forms, surrogates and anything past U+10FFFF.
  const auto second = static_cast<unsigned char>(text[1]);
  const int min = lead == 0xE0 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80;
  const int max = lead == 0xED ? 0x9F : lead == 0xF4 ? 0x8F : 0xBF;
  if (second < min || second > max) return 0;
  for (std::size_t i = 2; i < length; ++i) {
    if ((static_cast<unsigned char>(text[i]) & 0xC0) != 0x80) return 0;
  }
  return length;
}

}  // namespace

bool is_utf8(std::string_view text) {
  for (std::size_t length = 0; !text.empty(); text.remove_prefix(length)) {
    length = character_length(text);
    if (length == 0) return false;
  }
  return true;
}

std::string valid_utf8(std::string_view text) {
  std::string result;
  result.reserve(text.size());
  while (!text.empty()) {
    const std::size_t length = character_length(text);
    result += length == 0 ? "\uFFFD" : text.substr(0, length);
    text.remove_prefix(length == 0 ? 1 : length);
  }
  return result;
}

std::string one_line(std::string_view text) {
  std::string result;
  for (const char c : valid_utf8(text)) {
    if (c == '\n') {
      result += "\\n";
    } else if (static_cast<unsigned char>(c) < 0x20 || c == 0x7F) {
      result += fmt::format("\\u{:04x}", static_cast<int>(c));
    } else {
      result += c;
    }
  }
  return result;
}

std::string json_string(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    if (c == '"' || c == '\\') escaped += '\\';
    escaped += c;
  }
  return '"' + one_line(escaped) + '"';
}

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
