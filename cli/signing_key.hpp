#pragma once

#include <chrono>
#include <map>
#include <string>

namespace orrery::cli {

/// Signs JSON Web Tokens.
class SigningKey {
 public:
  struct Claims {
    std::map<std::string, std::string> text;
    std::chrono::system_clock::time_point issued;
    std::chrono::seconds lifetime;
  };

  /// These two reject a key whose tokens the daemon would not accept. The first is for HS256, and
  /// the second for RS256 or ES256, by the kind of key.
  static SigningKey from_secret_file(const char* flag, const std::string& path);
  static SigningKey from_pem_file(const char* flag, const std::string& path);

  /// An empty `key_id` is left out of the token's header.
  [[nodiscard]] std::string sign(const Claims& claims, const std::string& key_id) const;

 private:
  SigningKey(std::string algorithm, std::string key)
      : algorithm_(std::move(algorithm)), key_(std::move(key)) {}

  std::string algorithm_;
  std::string key_;
};

}  // namespace orrery::cli
