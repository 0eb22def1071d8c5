#pragma once

#include <string>

#include "base/secret_file.hpp"
#include "base/settings.hpp"

namespace orrery::server {

/// What a standby shows its leader, and verifies it against. What was not given is empty.
class StandbyCredentials {
 public:
  /// Both throw `std::runtime_error` if a file cannot be used.
  explicit StandbyCredentials(const Settings& settings);
  /// Reads the files again.
  void read();

  [[nodiscard]] bool uses_tls() const { return !cluster_.ca.empty(); }

  std::string token;
  SecretFile authorities;
  SecretFile chain;
  SecretFile key;

 private:
  ClusterSettings cluster_;
  AccessFiles access_;
  SecretFile token_file_;
};

}  // namespace orrery::server
