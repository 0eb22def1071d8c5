#pragma once

#include <memory>
#include <mutex>

#include "base/certificates.hpp"
#include "base/metrics.hpp"
#include "base/settings.hpp"
#include "players/credential.hpp"

namespace orrery::server {

struct JwtKeys;

/// Decides who a player is, and holds the port's certificate, from the latest valid files. It is
/// thread-safe.
class PlayerAccess {
 public:
  /// Throws `std::runtime_error` if a file cannot be used, or if the settings would leave the port
  /// unprotected or admit nobody.
  PlayerAccess(PlayerSettings settings, Metrics& metrics);

  /// Reads the files again, from one thread at a time. An invalid file is logged, and its previous
  /// contents stay in use.
  void reload();

  /// Throws CloseError.
  [[nodiscard]] Identity authenticate(const Credential& credential) const;
  /// Null without TLS.
  [[nodiscard]] std::shared_ptr<ssl_ctx_st> tls() const;

 private:
  bool load_certificates();
  bool load_secret();
  bool load_public_keys();
  [[nodiscard]] std::shared_ptr<const JwtKeys> keys() const;

  const PlayerSettings settings_;
  Metrics& metrics_;
  Certificates certificates_;
  SecretFile secret_file_;
  SecretFile keys_file_;
  FileReload certificates_reload_{"players' certificates"};
  FileReload secret_reload_{"players' secret"};
  FileReload keys_reload_{"players' keys"};

  mutable std::mutex mutex_;
  std::shared_ptr<ssl_ctx_st> tls_;
  std::shared_ptr<const JwtKeys> keys_;
};

}  // namespace orrery::server
