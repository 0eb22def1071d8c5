#include "client/endpoint.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <filesystem>
#include <stdexcept>
#include <system_error>

#include "client/secret_file.hpp"

namespace orrery::client {
namespace {

std::string read_token(const std::string& path) {
  if (std::error_code error; !std::filesystem::exists(path, error)) {
    // The message leaves out the path, because the user may have passed the token itself.
    throw std::invalid_argument("--token-file names no file; it takes a path, and not the token");
  }
  const std::string text = read_secret("--token-file", path);
  std::string token;
  for (absl::string_view line : absl::StrSplit(text, absl::ByAnyChar("\r\n"))) {
    line = absl::StripAsciiWhitespace(line);
    if (line.empty() || line.front() == '#') continue;
    if (!token.empty() || !std::ranges::all_of(line, absl::ascii_isgraph)) {
      throw_bad_file("--token-file", path, "it must hold one token alone, in ASCII, with no role");
    }
    token = std::string(line);
  }
  if (token.empty()) throw_bad_file("--token-file", path, "it holds no token");
  return token;
}

}  // namespace

Credentials read_credentials(const Endpoint& endpoint) {
  if (endpoint.tls_cert.empty() != endpoint.tls_key.empty()) {
    throw std::invalid_argument("--tls-cert and --tls-key go together");
  }
  Credentials credentials;
  if (endpoint.tls || !endpoint.tls_ca.empty() || !endpoint.tls_cert.empty() ||
      !endpoint.tls_server_name.empty()) {
    credentials.tls = {read_pem("--tls-ca", endpoint.tls_ca),
                       read_pem("--tls-cert", endpoint.tls_cert),
                       read_pem("--tls-key", endpoint.tls_key)};
  }
  if (endpoint.token_file.empty()) return credentials;

  credentials.token = read_token(endpoint.token_file);
  for (const std::string& target : targets_of(endpoint)) {
    require_safe_for_token(endpoint, credentials, target);
  }
  return credentials;
}

std::vector<std::string> targets_of(const Endpoint& endpoint) {
  std::vector<std::string> targets = absl::StrSplit(endpoint.target, ',');
  for (std::string& target : targets) {
    absl::StripAsciiWhitespace(&target);
    if (!target.empty()) continue;
    throw std::invalid_argument(
        absl::StrCat("--target takes HOST:PORT, or several with commas between them, not \"",
                     endpoint.target, "\""));
  }
  return targets;
}

bool is_loopback(const std::string& address) {
  const std::string host = address.substr(0, address.rfind(':'));
  return host == "localhost" || host == "[::1]" ||
         (host.starts_with("127.") && host.find_first_not_of("0123456789.") == std::string::npos);
}

void require_safe_for_token(const Endpoint& endpoint, const Credentials& credentials,
                            const std::string& address) {
  if (credentials.token.empty() || credentials.tls || endpoint.insecure || is_loopback(address))
    return;
  throw std::invalid_argument(
      absl::StrCat("the token would go to ", address,
                   " in plain text; add --tls or --tls-ca, or --insecure on a private network"));
}

}  // namespace orrery::client
