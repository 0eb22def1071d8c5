#include "base/origin.hpp"

#include <absl/strings/ascii.h>
#include <arpa/inet.h>

#include <algorithm>

namespace orrery::server {
namespace {

bool is_word(std::string_view text, std::string_view punctuation) {
  return !text.empty() && std::ranges::all_of(text, [&](char c) {
    return absl::ascii_isalnum(c) || punctuation.find(c) != std::string_view::npos;
  });
}

}  // namespace

std::optional<Origin> Origin::parse(std::string_view text) {
  if (text.ends_with('/')) text.remove_suffix(1);
  const std::string lower = absl::AsciiStrToLower(std::string(text));
  const std::size_t scheme_end = lower.find("://");
  if (scheme_end == std::string::npos) return std::nullopt;

  Origin origin{lower.substr(0, scheme_end), lower.substr(scheme_end + 3), ""};
  std::string& host = origin.host;
  if (const std::size_t colon = host.rfind(':');
      colon != std::string::npos && !host.ends_with(']')) {
    origin.port = host.substr(colon + 1);
    host.resize(colon);
    if (origin.port.empty() || !std::ranges::all_of(origin.port, absl::ascii_isdigit)) {
      return std::nullopt;
    }
  }
  if ((origin.scheme == "http" && origin.port == "80") ||
      (origin.scheme == "https" && origin.port == "443")) {
    origin.port.clear();
  }
  const bool is_host = host.starts_with('[') && host.ends_with(']')
                           ? is_word(host.substr(1, host.size() - 2), ":.")
                           : is_word(host, "-._");
  if (!is_host || !is_word(origin.scheme, "+-.")) return std::nullopt;
  return origin;
}

std::string Origin::text() const {
  return scheme + "://" + host + (port.empty() ? "" : ":" + port);
}

bool Origin::is_loopback() const {
  in_addr binary{};
  return host == "localhost" || host.ends_with(".localhost") || host == "[::1]" ||
         (host.starts_with("127.") && inet_pton(AF_INET, host.c_str(), &binary) == 1);
}

}  // namespace orrery::server
