#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace orrery::server {

/// Where a web page came from (RFC 6454), in lower case.
struct Origin {
  std::string scheme;
  /// An IPv6 address keeps its brackets.
  std::string host;
  /// Empty for the scheme's default.
  std::string port;

  /// Reads SCHEME://HOST or SCHEME://HOST:PORT, which may end in a slash.
  static std::optional<Origin> parse(std::string_view text);

  /// As a browser spells it.
  [[nodiscard]] std::string text() const;
  /// Whether the host means this machine, whatever DNS says.
  [[nodiscard]] bool is_loopback() const;

  friend bool operator==(const Origin&, const Origin&) = default;
};

}  // namespace orrery::server
