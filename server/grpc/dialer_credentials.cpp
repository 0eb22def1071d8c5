#include "grpc/dialer_credentials.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <stdexcept>

#include "base/pem.hpp"

namespace orrery::server {
namespace {

std::string only_token_in(const SecretFile& file, const std::string& flag) {
  std::string token;
  for (absl::string_view line : absl::StrSplit(file.text, absl::ByAnyChar("\r\n"))) {
    line = absl::StripAsciiWhitespace(line);
    if (line.empty() || line.front() == '#') continue;
    if (!token.empty() || !std::ranges::all_of(line, absl::ascii_isgraph)) {
      throw std::runtime_error(fmt::format(
          "{} ({}) must hold one token alone, in ASCII, with no role", file.path, flag));
    }
    token = std::string(line);
  }
  if (token.empty())
    throw std::runtime_error(fmt::format("{} ({}) holds no token", file.path, flag));
  return token;
}

bool is_pipe(const std::string& path) {
  std::error_code missing;
  return std::filesystem::is_other(path, missing);
}

}  // namespace

DialerCredentials::DialerCredentials(const DialerOptions& options) : options_(options) { read(); }

void DialerCredentials::read() {
  token_file_ = read_again(options_.token_file, "token file", token_file_);
  if (!options_.token_file.empty()) token = only_token_in(token_file_, options_.token_flag);
  if (!options_.uses_tls()) return;

  authorities = read_again(options_.ca, "certificate file", authorities);
  // Given no authority, gRPC would trust the system's.
  for (const PemBlock& block : blocks_of(authorities, "CERTIFICATE")) read_certificate(block);
  // A pipe can be read only once, and the daemon's own port has done that.
  if (is_pipe(options_.tls_cert) || is_pipe(options_.tls_key)) return;
  chain = read_again(options_.tls_cert, "certificate file", chain);
  key = read_again(options_.tls_key, "key file", key);
}

}  // namespace orrery::server
