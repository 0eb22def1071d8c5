#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "grpc/access_policy.hpp"

namespace orrery::server {

/// A token's SHA-256. Digests all have one length, so comparing them takes constant time.
using TokenDigest = std::array<unsigned char, 32>;

TokenDigest digest_token(std::string_view token);

/// A parsed tokens file. No message quotes a word of the file, since any word may be a token.
class Tokens {
 public:
  /// Throws `std::runtime_error`, with `path` and the line.
  Tokens(std::string_view text, const std::string& path);

  /// Returns Role::anonymous for an unknown token.
  [[nodiscard]] Role role_of(const TokenDigest& digest) const;
  [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  struct Entry {
    TokenDigest digest;
    Role role;
    std::size_t line;
  };

  void add(const std::vector<std::string>& words, const std::string& path, std::size_t line);

  std::vector<Entry> entries_;
  std::vector<std::string> warnings_;
};

}  // namespace orrery::server
