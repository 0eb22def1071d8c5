#pragma once

#include <memory>
#include <mutex>
#include <optional>

#include "base/certificates.hpp"
#include "base/metrics.hpp"
#include "base/settings.hpp"
#include "grpc/route.hpp"
#include "grpc/tokens.hpp"

namespace orrery::server {

/// The digest of a call's token. Empty if it has no token, or tokens are not in use.
using Credentials = std::optional<TokenDigest>;

/// Decides who may call what, from the latest valid certificates and tokens. It is thread-safe.
class AccessControl {
 public:
  /// Throws `std::runtime_error` if a file cannot be used. With no files, everybody is an admin.
  AccessControl(AccessFiles files, Metrics& metrics);

  /// Reads the files again, from one thread at a time. An invalid file is logged, and its previous
  /// contents stay in use. Returns whether the tokens have changed.
  bool reload();
  void log_warnings() const;

  /// `authorization` is the value of that header.
  [[nodiscard]] Credentials credentials_of(std::string_view authorization) const;
  [[nodiscard]] Status admit(const Route& route, const Credentials& credentials) const;
  /// Null without TLS.
  [[nodiscard]] std::shared_ptr<const Certificates> certificates() const;

 private:
  bool load_certificates();
  bool load_tokens();
  [[nodiscard]] std::shared_ptr<const Tokens> tokens() const;

  const AccessFiles files_;
  Metrics& metrics_;
  SecretFile tokens_file_;
  FileReload certificates_reload_{"certificates"};
  FileReload tokens_reload_{"tokens"};

  mutable std::mutex mutex_;
  std::shared_ptr<const Certificates> certificates_;
  std::shared_ptr<const Tokens> tokens_;
};

}  // namespace orrery::server
