#include "client/endpoint.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <fstream>
#include <map>
#include <mutex>
#include <stdexcept>
#include <system_error>

namespace orrery::client {
namespace {

[[noreturn]] void throw_bad_file(const char* flag, const std::string& path,
                                 const std::string& why) {
  throw std::invalid_argument(absl::StrCat("cannot use ", path, " (", flag, "): ", why));
}

std::string read_file(const char* flag, const std::string& path) {
  constexpr std::size_t max_bytes = 1 << 20;
  std::ifstream file(path, std::ios::binary);
  std::string text(max_bytes + 1, '\0');
  file.read(text.data(), static_cast<std::streamsize>(text.size()));
  if (!file.is_open() || file.bad())
    throw_bad_file(flag, path, std::generic_category().message(errno));
  if (!file.eof()) throw_bad_file(flag, path, "it is larger than 1 MiB");
  text.resize(static_cast<std::size_t>(file.gcount()));
  return absl::StrReplaceAll(text, {{"\uFEFF", ""}});
}

/// Every connection reads its files again, to pick up renewed secrets. A pipe can be read only
/// once, so its contents are cached.
std::string read_secret(const char* flag, const std::string& path) {
  if (std::error_code missing; !std::filesystem::is_other(path, missing)) {
    return read_file(flag, path);
  }
  static std::mutex mutex;
  static std::map<std::string, std::string> pipes;
  const std::scoped_lock lock(mutex);
  if (!pipes.contains(path)) pipes.emplace(path, read_file(flag, path));
  return pipes.at(path);
}

std::string read_pem(const char* flag, const std::string& path) {
  if (path.empty()) return {};
  std::string text = read_secret(flag, path);
  if (text.find("-----BEGIN ") == std::string::npos) throw_bad_file(flag, path, "it is not PEM");
  return text;
}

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

bool is_loopback(const std::string& target) {
  const std::string host = target.substr(0, target.rfind(':'));
  return host == "localhost" || host == "[::1]" ||
         (host.starts_with("127.") && host.find_first_not_of("0123456789.") == std::string::npos);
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
  if (!credentials.tls && !endpoint.insecure && !is_loopback(endpoint.target)) {
    throw std::invalid_argument(
        absl::StrCat("the token would go to ", endpoint.target,
                     " in plain text; add --tls or --tls-ca, or --insecure on a private network"));
  }
  return credentials;
}

}  // namespace orrery::client
