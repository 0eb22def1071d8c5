// Signatures are checked with OpenSSL itself, because cpp-jwt's comparison of an HMAC takes a time
// that depends on the bytes, and it parses the key again for every token.
#include "port/access/jwt.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <openssl/ec.h>
#include <openssl/hmac.h>

#include <algorithm>
#include <array>

#include "base/clock.hpp"
#include "base/pem.hpp"
#include "players/close_code.hpp"
#include "port/access/jose.hpp"

namespace orrery::server {
namespace {

/// The issuer's clock may differ from this machine's.
constexpr double leeway_seconds = 30;
constexpr std::size_t max_account_bytes = 256;
/// The header is parsed before the signature is checked, so anybody can cause that work.
constexpr std::size_t max_token_header_bytes = 4096;

void require_of_token(bool holds, const char* why) {
  if (!holds) throw CloseError(CloseCode::unauthenticated, why);
}

const unsigned char* unsigned_bytes(std::string_view bytes) {
  return reinterpret_cast<const unsigned char*>(bytes.data());
}

bool has_signed(const std::string& secret, std::string_view text, std::string_view signature) {
  std::array<unsigned char, 32> expected{};
  return signature.size() == expected.size() &&
         HMAC(EVP_sha256(), secret.data(), static_cast<int>(secret.size()), unsigned_bytes(text),
              text.size(), expected.data(), nullptr) != nullptr &&
         CRYPTO_memcmp(expected.data(), signature.data(), expected.size()) == 0;
}

/// A token has ECDSA's two numbers side by side, and OpenSSL takes them in DER. Empty on failure.
std::string ecdsa_in_der(std::string_view signature) {
  constexpr int half = 32;
  const Owned<ECDSA_SIG> numbers(ECDSA_SIG_new(), ECDSA_SIG_free);
  if (!numbers || signature.size() != 64) return "";
  ECDSA_SIG_set0(numbers.get(), BN_bin2bn(unsigned_bytes(signature), half, nullptr),
                 BN_bin2bn(unsigned_bytes(signature) + half, half, nullptr));
  std::string der(std::max(i2d_ECDSA_SIG(numbers.get(), nullptr), 0), '\0');
  auto* end = reinterpret_cast<unsigned char*>(der.data());
  if (!der.empty()) i2d_ECDSA_SIG(numbers.get(), &end);
  return der;
}

bool has_signed(const JwtPublicKey& key, std::string_view text, const std::string& signature) {
  const std::string encoded = key.algorithm == "ES256" ? ecdsa_in_der(signature) : signature;
  const Owned<EVP_MD_CTX> context(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  return context &&
         EVP_DigestVerifyInit(context.get(), nullptr, EVP_sha256(), nullptr, key.key.get()) == 1 &&
         EVP_DigestVerify(context.get(), unsigned_bytes(encoded), encoded.size(),
                          unsigned_bytes(text), text.size()) == 1;
}

void verify_signature(const nlohmann::json& header, std::string_view text,
                      const std::string& signature, const JwtKeys& keys) {
  constexpr const char* forged = "the token's signature is wrong";
  require_of_token(!header.contains("crit"),
                   "the token has crit, and the server knows no extension");
  const std::string algorithm = string_member(header, "alg");
  if (algorithm == "HS256" && !keys.secret.empty()) {
    return require_of_token(has_signed(keys.secret, text, signature), forged);
  }
  const std::string id = string_member(header, "kid");
  const char* why = "the server has no key for the token's alg";
  bool tried = false;
  for (const JwtPublicKey& key : keys.public_keys) {
    if (key.algorithm != algorithm) continue;
    why = "the server has no key with the token's kid";
    if (!id.empty() && !key.id.empty() && key.id != id) continue;
    if (has_signed(key, text, signature)) return;
    tried = true;
  }
  require_of_token(false, tried ? forged : why);
}

nlohmann::json decode_token_part(std::string_view part) {
  const std::optional<std::string> text = decode_base64url(part);
  std::optional<nlohmann::json> object = text ? parse_json_object(*text) : std::nullopt;
  require_of_token(object.has_value(), "the token is not a JWT, or its JSON nests too deep");
  return std::move(*object);
}

bool names_audience(const nlohmann::json& claims, std::string_view audience) {
  const auto named = claims.find("aud");
  // Iterating over a string gives that string.
  return named != claims.end() && !named->is_object() &&
         std::any_of(named->begin(), named->end(), [&](const nlohmann::json& entry) {
           return entry.is_string() && entry.get<std::string>() == audience;
         });
}

void require_in_date(const nlohmann::json& claims) {
  const double now = std::chrono::duration<double>(wall_time_now().time_since_epoch()).count();
  const nlohmann::json expiry = claims.value("exp", nlohmann::json());
  const nlohmann::json start = claims.value("nbf", nlohmann::json(0));
  require_of_token(expiry.is_number(), "the token needs an exp, as a number");
  require_of_token(start.is_number() && start.get<double>() <= now + leeway_seconds,
                   "the token's nbf has not come yet");
  if (now >= expiry.get<double>() + leeway_seconds) {
    throw CloseError(CloseCode::token_expired, "the token has expired");
  }
}

Identity identity_in(const nlohmann::json& claims) {
  Identity identity{.account = string_member(claims, "sub")};
  const std::string& account = identity.account;
  require_of_token(!account.empty() && account.size() <= max_account_bytes &&
                       std::ranges::none_of(account, absl::ascii_iscntrl),
                   "the token's sub must be a string of 1 to 256 bytes, with no control character");
  require_of_token(!account.starts_with(guest_prefix),
                   "the token's sub must not start with guest:");

  constexpr std::array<std::string_view, 7> registered{"iss", "sub", "aud", "exp",
                                                       "nbf", "iat", "jti"};
  // The parser has refused text that is not UTF-8.
  for (auto claim = claims.begin(); claim != claims.end(); ++claim) {
    if (std::ranges::find(registered, claim.key()) != registered.end()) continue;
    identity.claims[claim.key()] = claim->is_string() ? claim->get<std::string>() : claim->dump();
  }
  return identity;
}

}  // namespace

Identity verify_jwt(std::string_view token, const JwtKeys& keys, std::string_view issuer,
                    std::string_view audience) {
  const std::vector<std::string> parts = absl::StrSplit(
      absl::StripAsciiWhitespace({token.data(), token.size()}), absl::MaxSplits('.', 3));
  const auto signature = parts.size() == 3 ? decode_base64url(parts[2]) : std::nullopt;
  require_of_token(signature.has_value(), "the token is not a JWT");
  require_of_token(parts[0].size() <= max_token_header_bytes,
                   "the token's header is longer than 4096 characters");
  verify_signature(decode_token_part(parts[0]), parts[0] + '.' + parts[1], *signature, keys);

  const nlohmann::json claims = decode_token_part(parts[1]);
  require_of_token(string_member(claims, "iss") == issuer,
                   "the token's iss is not the server's issuer");
  require_of_token(names_audience(claims, audience),
                   "the token's aud is not the server's audience");
  Identity identity = identity_in(claims);
  // Last, because a client answers an expiry by fetching a new token, which mends nothing else.
  require_in_date(claims);
  return identity;
}

}  // namespace orrery::server
