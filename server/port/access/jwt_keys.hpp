#pragma once

#include <openssl/types.h>

#include <memory>
#include <string>
#include <vector>

#include "base/secret_file.hpp"

namespace orrery::server {

struct JwtPublicKey {
  /// "RS256" or "ES256". It follows from the key's type, and never from a token.
  std::string_view algorithm;
  /// Empty if the key has no `kid`.
  std::string id;
  std::shared_ptr<EVP_PKEY> key;
};

/// The keys that tokens may be signed with.
struct JwtKeys {
  /// Empty if HS256 is not accepted.
  std::string secret;
  std::vector<JwtPublicKey> public_keys;
};

// These throw `std::runtime_error`, which names the file and holds none of its contents.

/// The file's text, without byte-order marks and the white space around it.
std::string read_jwt_secret(const SecretFile& file);
/// Reads public keys and certificates in PEM, or a JWKS, or one JWK.
std::vector<JwtPublicKey> read_jwt_public_keys(const SecretFile& file);

}  // namespace orrery::server
