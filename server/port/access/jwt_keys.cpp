#include "port/access/jwt_keys.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/str_replace.h>
#include <fmt/core.h>
#include <openssl/core_names.h>
#include <openssl/err.h>
#include <openssl/param_build.h>
#include <openssl/pem.h>

#include <array>

#include "base/pem.hpp"
#include "port/access/jose.hpp"

namespace orrery::server {
namespace {

/// RFC 7518 sets these minimums.
constexpr std::size_t min_secret_bytes = 32;
constexpr int min_rsa_bits = 2048;
/// A token that has no `kid` is tried with each key.
constexpr std::size_t max_public_keys = 32;

constexpr const char* unusable_key =
    "this key is damaged, or is neither RSA of at least 2048 bits nor EC on P-256";
constexpr const char* private_key_given =
    "this is a private key; the daemon needs only the public one";

/// Empty for a key that is not accepted.
std::string_view algorithm_of(EVP_PKEY* key) {
  if (key == nullptr) return {};
  const Owned<EVP_PKEY_CTX> check(EVP_PKEY_CTX_new(key, nullptr), EVP_PKEY_CTX_free);
  if (EVP_PKEY_public_check(check.get()) != 1) return {};
  if (EVP_PKEY_is_a(key, "RSA") == 1) return EVP_PKEY_get_bits(key) >= min_rsa_bits ? "RS256" : "";
  std::array<char, 64> curve{};
  EVP_PKEY_get_group_name(key, curve.data(), curve.size(), nullptr);
  return std::string_view(curve.data()) == SN_X9_62_prime256v1 ? "ES256" : "";
}

std::vector<JwtPublicKey> read_pem_keys(const SecretFile& file) {
  std::vector<JwtPublicKey> keys;
  for (const PemBlock& block : blocks_of(file, "")) {
    if (block.label().ends_with("PRIVATE KEY")) block.refuse(private_key_given);
    const std::shared_ptr<EVP_PKEY> key(
        block.label() == "CERTIFICATE"
            ? X509_get_pubkey(read_certificate(block).get())
            : PEM_read_bio_PUBKEY(block.open().get(), nullptr, nullptr, const_cast<char*>("")),
        EVP_PKEY_free);
    keys.push_back({algorithm_of(key.get()), "", key});
    if (keys.back().algorithm.empty()) block.refuse(unusable_key);
  }
  return keys;
}

/// Some services pad these, so the decoding is lenient.
std::string bytes_member(const nlohmann::json& jwk, const char* name) {
  std::string bytes;
  return absl::WebSafeBase64Unescape(string_member(jwk, name), &bytes) ? bytes : "";
}

Owned<BIGNUM> number_member(const nlohmann::json& jwk, const char* name) {
  const std::string bytes = bytes_member(jwk, name);
  return {BN_bin2bn(reinterpret_cast<const unsigned char*>(bytes.data()),
                    static_cast<int>(bytes.size()), nullptr),
          BN_free};
}

/// Null if the members make no key.
std::shared_ptr<EVP_PKEY> public_key_in(const nlohmann::json& jwk, bool is_rsa) {
  // The builder refers to these until it has made the parameters.
  const Owned<BIGNUM> modulus = number_member(jwk, "n");
  const Owned<BIGNUM> exponent = number_member(jwk, "e");
  const std::string point = '\x04' + bytes_member(jwk, "x") + bytes_member(jwk, "y");
  const Owned<OSSL_PARAM_BLD> builder(OSSL_PARAM_BLD_new(), OSSL_PARAM_BLD_free);
  if (is_rsa) {
    OSSL_PARAM_BLD_push_BN(builder.get(), OSSL_PKEY_PARAM_RSA_N, modulus.get());
    OSSL_PARAM_BLD_push_BN(builder.get(), OSSL_PKEY_PARAM_RSA_E, exponent.get());
  } else {
    OSSL_PARAM_BLD_push_utf8_string(builder.get(), OSSL_PKEY_PARAM_GROUP_NAME, "P-256", 0);
    OSSL_PARAM_BLD_push_octet_string(builder.get(), OSSL_PKEY_PARAM_PUB_KEY, point.data(),
                                     point.size());
  }
  const Owned<OSSL_PARAM> parameters(OSSL_PARAM_BLD_to_param(builder.get()), OSSL_PARAM_free);
  const Owned<EVP_PKEY_CTX> context(
      EVP_PKEY_CTX_new_from_name(nullptr, is_rsa ? "RSA" : "EC", nullptr), EVP_PKEY_CTX_free);
  EVP_PKEY* key = nullptr;
  if (EVP_PKEY_fromdata_init(context.get()) == 1) {
    EVP_PKEY_fromdata(context.get(), &key, EVP_PKEY_PUBLIC_KEY, parameters.get());
  }
  return {key, EVP_PKEY_free};
}

/// Whether the key is for verifying RS256 or ES256. A set may hold keys for other uses too.
bool is_for_verifying(const nlohmann::json& jwk) {
  const auto allows = [&](const char* name, std::string_view value) {
    return !jwk.contains(name) || string_member(jwk, name) == value;
  };
  const auto operations = jwk.find("key_ops");
  if (!allows("use", "sig") ||
      (operations != jwk.end() &&
       std::find(operations->begin(), operations->end(), "verify") == operations->end())) {
    return false;
  }
  const std::string type = string_member(jwk, "kty");
  if (type == "RSA") return allows("alg", "RS256");
  return type == "EC" && string_member(jwk, "crv") == "P-256" && allows("alg", "ES256");
}

std::vector<JwtPublicKey> read_jwks(const SecretFile& file) {
  const auto refuse = [&](std::string_view why) {
    return std::runtime_error(fmt::format("{}: {}", file.path, why));
  };
  const std::optional<nlohmann::json> root = parse_json_object(file.text);
  if (!root) throw refuse("the file is neither PEM nor a JWKS in valid JSON");
  std::vector<JwtPublicKey> keys;
  std::size_t number = 0;
  for (const nlohmann::json& jwk : root->value("keys", nlohmann::json::array({*root}))) {
    ++number;
    if (jwk.contains("d")) throw refuse(fmt::format("key {}: {}", number, private_key_given));
    if (!is_for_verifying(jwk)) continue;
    const auto key = public_key_in(jwk, string_member(jwk, "kty") == "RSA");
    keys.push_back({algorithm_of(key.get()), string_member(jwk, "kid"), key});
    if (keys.back().algorithm.empty())
      throw refuse(fmt::format("key {}: {}", number, unusable_key));
  }
  if (keys.empty()) throw refuse("there is no key for verifying RS256 or ES256");
  return keys;
}

}  // namespace

// cli/signing_key.cpp shares no code with the daemon, and must keep the same rules.
std::string read_jwt_secret(const SecretFile& file) {
  std::string secret = absl::StrReplaceAll(file.text, {{"\uFEFF", ""}});
  absl::StripAsciiWhitespace(&secret);
  // Anybody who has a public key could sign with it, if it were taken for a secret.
  if (secret.find("-----BEGIN ") != std::string::npos ||
      secret.find("\"kty\"") != std::string::npos) {
    throw std::runtime_error(file.path +
                             ": this is no secret, but belongs in --players-jwt-keys-file");
  }
  if (secret.size() < min_secret_bytes) {
    throw std::runtime_error(
        fmt::format("{}: a secret is at least {} bytes; `openssl rand -hex 32` makes a sound one",
                    file.path, min_secret_bytes));
  }
  return secret;
}

std::vector<JwtPublicKey> read_jwt_public_keys(const SecretFile& file) {
  ERR_clear_error();
  const bool is_pem = file.text.find("-----BEGIN ") != std::string::npos;
  std::vector<JwtPublicKey> keys = is_pem ? read_pem_keys(file) : read_jwks(file);
  if (keys.size() > max_public_keys) {
    throw std::runtime_error(
        fmt::format("{}: a file has at most {} keys", file.path, max_public_keys));
  }
  return keys;
}

}  // namespace orrery::server
