#pragma once

#include <string>

#include "base/secret_file.hpp"
#include "grpc/dialer_options.hpp"

namespace orrery::server {

/// What a daemon shows another that it dials, and verifies it against. What was not given is empty.
class DialerCredentials {
 public:
  /// Both throw `std::runtime_error` if a file cannot be used. `options` must outlive this.
  explicit DialerCredentials(const DialerOptions& options);
  /// Reads the files again.
  void read();

  std::string token;
  SecretFile authorities;
  SecretFile chain;
  SecretFile key;

 private:
  const DialerOptions& options_;
  SecretFile token_file_;
};

}  // namespace orrery::server
