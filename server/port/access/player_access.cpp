#include "port/access/player_access.hpp"

#include <absl/strings/escaping.h>
#include <fmt/core.h>
#include <openssl/sha.h>
#include <openssl/ssl.h>

#include "players/close_code.hpp"
#include "port/access/jwt.hpp"
#include "port/access/origin_policy.hpp"

namespace orrery::server {
namespace {

bool accepts_tokens(const PlayerSettings& settings) {
  return !settings.jwt_secret_file.empty() || !settings.jwt_keys_file.empty();
}

bool accepts_guests(const PlayerSettings& settings) {
  return settings.guests.value_or(is_local(settings) && !accepts_tokens(settings));
}

void require_safe_port(const PlayerSettings& settings) {
  if (settings.tls_cert.empty() != settings.tls_key.empty()) {
    throw std::runtime_error("--players-tls-cert and --players-tls-key go together");
  }
  const Address& address = settings.listen.value();
  if (!address.is_loopback() && settings.tls_cert.empty() && !settings.behind_proxy) {
    throw std::runtime_error(
        fmt::format("--players-listen {} is beyond loopback, which needs --players-tls-cert and "
                    "--players-tls-key; or, if a proxy in front does TLS, --players-behind-proxy",
                    address.text()));
  }
  if (!accepts_tokens(settings) && !accepts_guests(settings)) {
    throw std::runtime_error(
        "--players-listen would admit nobody; give --players-jwt-keys-file or "
        "--players-jwt-secret-file, or add --players-guests");
  }
  if (accepts_tokens(settings) && (settings.jwt_issuer.empty() || settings.jwt_audience.empty())) {
    throw std::runtime_error(
        "tokens need --players-jwt-issuer and --players-jwt-audience, so that one which was made "
        "for another service is refused");
  }
}

Identity guest_identity(std::string_view secret) {
  if (secret.size() < 16 || secret.size() > 256) {
    throw CloseError(CloseCode::unauthenticated, "a guest's secret is 16 to 256 bytes");
  }
  std::string digest(SHA256_DIGEST_LENGTH, '\0');
  SHA256(reinterpret_cast<const unsigned char*>(secret.data()), secret.size(),
         reinterpret_cast<unsigned char*>(digest.data()));
  return {.account = std::string(guest_prefix) + absl::BytesToHexString(digest).substr(0, 24),
          .guest = true};
}

}  // namespace

PlayerAccess::PlayerAccess(PlayerSettings settings, Metrics& metrics)
    : settings_(std::move(settings)), metrics_(metrics), keys_(std::make_shared<JwtKeys>()) {
  require_safe_port(settings_);
  load_certificates();
  load_secret();
  load_public_keys();
}

void PlayerAccess::reload() {
  certificates_reload_.attempt([this] { return load_certificates(); });
  secret_reload_.attempt([this] { return load_secret(); });
  keys_reload_.attempt([this] { return load_public_keys(); });
  metrics_.player_reload_failed =
      certificates_reload_.failed() || secret_reload_.failed() || keys_reload_.failed();
}

bool PlayerAccess::load_certificates() {
  const Certificates found{read_again(settings_.tls_cert, "certificate file", certificates_.chain),
                           read_again(settings_.tls_key, "key file", certificates_.key),
                           {}};
  if (found == certificates_) return false;
  const TlsContext context = make_tls_context(found);
  SSL_CTX* const openssl = context.openssl.get();
  SSL_CTX_set_min_proto_version(openssl, TLS1_2_VERSION);
  SSL_CTX_set_cipher_list(openssl, "ECDHE+AESGCM:ECDHE+CHACHA20");
  SSL_CTX_set_options(openssl, SSL_OP_NO_RENEGOTIATION);
  // Clients resume by ticket, so the server keeps nothing for those that have gone.
  SSL_CTX_set_session_cache_mode(openssl, SSL_SESS_CACHE_OFF);
  certificates_ = found;
  metrics_.player_tls_expiry_unix_seconds = context.expiry_unix_seconds;
  const std::lock_guard lock(mutex_);
  tls_ = context.openssl;
  return true;
}

bool PlayerAccess::load_secret() {
  const SecretFile found = read_again(settings_.jwt_secret_file, "secret file", secret_file_);
  if (found == secret_file_) return false;
  auto next = std::make_shared<JwtKeys>(JwtKeys{read_jwt_secret(found), keys()->public_keys});
  secret_file_ = found;
  const std::lock_guard lock(mutex_);
  keys_ = std::move(next);
  return true;
}

bool PlayerAccess::load_public_keys() {
  const SecretFile found = read_again(settings_.jwt_keys_file, "keys file", keys_file_);
  if (found == keys_file_) return false;
  auto next = std::make_shared<JwtKeys>(JwtKeys{keys()->secret, read_jwt_public_keys(found)});
  keys_file_ = found;
  const std::lock_guard lock(mutex_);
  keys_ = std::move(next);
  return true;
}

Identity PlayerAccess::authenticate(const Credential& credential) const {
  if (credential.kind == Credential::Kind::guest_secret) {
    if (accepts_guests(settings_)) return guest_identity(credential.text);
    throw CloseError(CloseCode::unauthenticated,
                     "this server admits no guests, so it needs a token");
  }
  if (!accepts_tokens(settings_)) {
    throw CloseError(CloseCode::unauthenticated,
                     "this server has no keys for tokens, and admits only guests");
  }
  return verify_jwt(credential.text, *keys(), settings_.jwt_issuer, settings_.jwt_audience);
}

std::shared_ptr<ssl_ctx_st> PlayerAccess::tls() const {
  const std::lock_guard lock(mutex_);
  return tls_;
}

std::shared_ptr<const JwtKeys> PlayerAccess::keys() const {
  const std::lock_guard lock(mutex_);
  return keys_;
}

}  // namespace orrery::server
