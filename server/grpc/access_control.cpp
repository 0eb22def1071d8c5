#include "grpc/access_control.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <fmt/core.h>

namespace orrery::server {

AccessControl::AccessControl(AccessFiles files, Metrics& metrics)
    : files_(std::move(files)), metrics_(metrics) {
  load_certificates();
  load_tokens();
}

bool AccessControl::load_certificates() {
  const Certificates held = certificates_ ? *certificates_ : Certificates();
  const Certificates found{
      read_again(files_.tls_cert, "certificate file", held.chain),
      read_again(files_.tls_key, "key file", held.key),
      read_again(files_.tls_client_ca, "certificate file", held.client_authorities)};
  if (found == held) return false;
  metrics_.tls_expiry_unix_seconds = make_tls_context(found).expiry_unix_seconds;
  const std::lock_guard lock(mutex_);
  certificates_ = std::make_shared<const Certificates>(found);
  return true;
}

bool AccessControl::load_tokens() {
  const SecretFile found = read_again(files_.tokens_file, "tokens file", tokens_file_);
  if (found == tokens_file_) return false;
  auto parsed = std::make_shared<const Tokens>(found.text, found.path);
  tokens_file_ = found;
  const std::lock_guard lock(mutex_);
  tokens_ = std::move(parsed);
  return true;
}

bool AccessControl::reload() {
  certificates_reload_.attempt([this] { return load_certificates(); });
  const bool new_tokens = tokens_reload_.attempt([this] { return load_tokens(); });
  if (new_tokens) log_warnings();
  metrics_.access_reload_failed = certificates_reload_.failed() || tokens_reload_.failed();
  return new_tokens;
}

void AccessControl::log_warnings() const {
  if (files_.tokens_file.empty()) return;
  const auto held = tokens();
  for (const std::string& warning : held->warnings()) log::write(log::Level::warn, warning);
}

Credentials AccessControl::credentials_of(std::string_view authorization) const {
  const absl::string_view header(authorization.data(), authorization.size());
  constexpr absl::string_view scheme = "Bearer ";
  if (files_.tokens_file.empty() || !absl::StartsWithIgnoreCase(header, scheme)) return {};
  const absl::string_view token = absl::StripAsciiWhitespace(header.substr(scheme.size()));
  return digest_token({token.data(), token.size()});
}

Status AccessControl::admit(const Route& route, const Credentials& credentials) const {
  const std::optional<Role> required = required_role(route.service, route.method);
  if (!required) return {Code::permission_denied, "no role may call " + route.method};
  // If client certificates are required, the TLS handshake has already checked them.
  if (required == Role::anonymous || files_.tokens_file.empty()) return {};

  if (!credentials) {
    return {Code::unauthenticated, R"(this daemon needs the header "authorization: Bearer TOKEN")"};
  }
  const Role role = tokens()->role_of(*credentials);
  if (role == Role::anonymous)
    return {Code::unauthenticated, "this daemon does not know the token"};
  if (includes(role, *required)) return {};
  return {Code::permission_denied, fmt::format("{} needs the role {}, and this token's is {}",
                                               route.method, name_of(*required), name_of(role))};
}

std::shared_ptr<const Certificates> AccessControl::certificates() const {
  const std::lock_guard lock(mutex_);
  return certificates_;
}

std::shared_ptr<const Tokens> AccessControl::tokens() const {
  const std::lock_guard lock(mutex_);
  return tokens_;
}

}  // namespace orrery::server
