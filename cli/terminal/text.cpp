#include "cli/terminal/text.hpp"

#include <absl/strings/str_replace.h>
#include <fmt/core.h>

#include <algorithm>
#include <clocale>
#include <cwchar>
#include <optional>

namespace orrery::cli {
namespace {

/// Calls `visit(bytes, code)` for each character, and with no code for each byte that is not valid
/// UTF-8.
template <class Visit>
void each_character(std::string_view text, const Visit& visit) {
  while (!text.empty()) {
    std::mbstate_t state{};
    wchar_t code = 0;
    // NOLINTNEXTLINE(concurrency-mt-unsafe): the state is our own.
    const std::size_t read = std::mbrtowc(&code, text.data(), text.size(), &state);
    const bool valid = read <= text.size() && code <= 0x10FFFF;
    const std::size_t length = valid ? std::max<std::size_t>(read, 1) : 1;
    visit(text.substr(0, length), valid ? std::optional(code) : std::nullopt);
    text.remove_prefix(length);
  }
}

bool is_printable_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; });
}

bool is_terminal_control(wchar_t code) {
  return code < 0x20 || (code >= 0x7F && code <= 0x9F) || (code >= 0x2028 && code <= 0x202E) ||
         (code >= 0x2066 && code <= 0x2069);
}

}  // namespace

void use_utf8() {
  std::setlocale(LC_CTYPE, "C.UTF-8");  // NOLINT(concurrency-mt-unsafe): no thread runs yet.
}

bool is_utf8(std::string_view text) {
  bool valid = true;
  each_character(text, [&](std::string_view, std::optional<wchar_t> code) {
    if (!code) valid = false;
  });
  return valid;
}

std::string printable(std::string_view text) {
  if (is_printable_ascii(text)) return std::string(text);
  std::string shown;
  each_character(text, [&](std::string_view bytes, std::optional<wchar_t> code) {
    if (!code) {
      shown += fmt::format("\\x{:02x}", static_cast<unsigned char>(bytes[0]));
    } else if (is_terminal_control(*code)) {
      shown += *code == '\n' ? "\\n" : fmt::format("\\u{:04x}", static_cast<int>(*code));
    } else {
      shown += bytes;
    }
  });
  return shown;
}

std::size_t display_width(std::string_view text) {
  if (is_printable_ascii(text)) return text.size();
  std::size_t width = 0;
  each_character(text, [&](std::string_view, std::optional<wchar_t> code) {
    width += std::max(0, wcwidth(code.value_or('?')));
  });
  return width;
}

std::string in_quotes(std::string_view text) {
  return '"' + absl::StrReplaceAll({text.data(), text.size()}, {{"\\", "\\\\"}, {"\"", "\\\""}}) +
         '"';
}

std::string format_count(std::uint64_t count, std::string_view one, std::string_view many) {
  return fmt::format("{} {}", count, count == 1 ? one : many);
}

std::string format_bytes(std::uint64_t bytes) {
  if (bytes < 1024) return fmt::format("{} B", bytes);
  double size = static_cast<double>(bytes) / 1024;
  const char* prefix = "KMGTPE";
  for (; size >= 1024; size /= 1024) ++prefix;
  return fmt::format("{:.1f} {}iB", size, *prefix);
}

}  // namespace orrery::cli
