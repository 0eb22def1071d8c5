#include "cli/signing_key.hpp"

#include <absl/strings/ascii.h>
#include <openssl/evp.h>
#include <openssl/pem.h>

#include <array>
#include <jwt/jwt.hpp>
#include <memory>

#include "client/secret_file.hpp"

namespace orrery::cli {
namespace {

using PrivateKey = std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)>;

/// Returns null if the text holds no private key that can be read without a passphrase.
PrivateKey parse_private_key(const std::string& pem) {
  const std::unique_ptr<BIO, decltype(&BIO_free)> source(
      BIO_new_mem_buf(pem.data(), static_cast<int>(pem.size())), BIO_free);
  // Without a callback, OpenSSL would ask the terminal.
  const auto no_passphrase = [](char*, int, int, void*) { return -1; };
  return {PEM_read_bio_PrivateKey(source.get(), nullptr, no_passphrase, nullptr), EVP_PKEY_free};
}

bool is_on_p256(const EVP_PKEY* key) {
  std::array<char, 64> curve{};
  return EVP_PKEY_get_group_name(key, curve.data(), curve.size(), nullptr) == 1 &&
         std::string_view(curve.data()) == SN_X9_62_prime256v1;
}

}  // namespace

// The smallest sizes of secrets and keys are those of RFC 7518.

// These are the rules of the daemon's read_jwt_secret, and one test holds both to them.
SigningKey SigningKey::from_secret_file(const char* flag, const std::string& path) {
  std::string secret = client::read_secret(flag, path);
  absl::StripAsciiWhitespace(&secret);
  if (secret.find('\0') != std::string::npos) {
    client::throw_bad_file(flag, path, "it must be text, saved as UTF-8");
  }
  if (secret.find("-----BEGIN ") != std::string::npos) {
    client::throw_bad_file(flag, path, "it is PEM; give a private key with --key-file");
  }
  if (secret.find("\"kty\"") != std::string::npos) {
    client::throw_bad_file(flag, path, "it is a JSON Web Key, which is no secret");
  }
  if (secret.size() < 32) {
    client::throw_bad_file(flag, path,
                           "a secret has at least 32 bytes; make one with `openssl rand -hex 32`");
  }
  return {"HS256", std::move(secret)};
}

SigningKey SigningKey::from_pem_file(const char* flag, const std::string& path) {
  std::string pem = client::read_pem(flag, path);
  const PrivateKey key = parse_private_key(pem);
  if (!key) {
    client::throw_bad_file(flag, path, "it must hold a private key, with no passphrase");
  }
  if (EVP_PKEY_get_id(key.get()) == EVP_PKEY_RSA && EVP_PKEY_get_bits(key.get()) >= 2048) {
    return {"RS256", std::move(pem)};
  }
  if (is_on_p256(key.get())) return {"ES256", std::move(pem)};
  client::throw_bad_file(flag, path, "the key must be RSA of at least 2048 bits, or EC on P-256");
}

std::string SigningKey::sign(const Claims& claims, const std::string& key_id) const {
  jwt::jwt_object token{jwt::params::algorithm(algorithm_), jwt::params::secret(key_)};
  if (!key_id.empty()) token.header().add_header("kid", key_id);
  for (const auto& [name, value] : claims.text) token.add_claim(name, value);
  token.add_claim("iat", claims.issued);
  token.add_claim("exp", claims.issued + claims.lifetime);
  return token.signature();
}

}  // namespace orrery::cli
