#include <algorithm>
#include <array>

#include "cli/commands/commands.hpp"
#include "cli/signing_key.hpp"

namespace orrery::cli {
namespace {

SigningKey signing_key_of(const Invocation& invocation) {
  invocation.reject_together("--secret-file", "--key-file");
  if (const auto path = invocation.value("--secret-file")) {
    return SigningKey::from_secret_file("--secret-file", *path);
  }
  if (const auto path = invocation.value("--key-file")) {
    return SigningKey::from_pem_file("--key-file", *path);
  }
  reject("give the key to sign with, as --secret-file or --key-file");
}

std::map<std::string, std::string> text_claims_of(const Invocation& invocation) {
  constexpr std::array<std::string_view, 6> reserved{"sub", "iss", "aud", "exp", "iat", "nbf"};
  std::map<std::string, std::string> claims;
  for (const std::string& claim : invocation.values("--claim")) {
    const std::size_t equals = claim.find('=');
    if (equals == 0 || equals == std::string::npos) {
      reject("--claim takes NAME=VALUE, not \"{}\"", claim);
    }
    const std::string name = claim.substr(0, equals);
    if (std::ranges::count(reserved, name) > 0) {
      reject("--claim cannot set \"{}\"; use ACCOUNT, --issuer, --audience or --seconds", name);
    }
    if (name == "jti") {
      reject("--claim cannot set \"{}\", which the daemon keeps from the game", name);
    }
    if (!claims.emplace(name, claim.substr(equals + 1)).second) {
      reject("the claim \"{}\" is given twice", name);
    }
  }
  if (invocation.operands().at(0).empty()) reject("the account is empty");
  claims["sub"] = invocation.operands()[0];
  if (!invocation.has("--issuer") || !invocation.has("--audience")) {
    reject("give --issuer and --audience, both of which the daemon checks");
  }
  claims["iss"] = invocation.values("--issuer").back();
  claims["aud"] = invocation.values("--audience").back();
  return claims;
}

ExitCode run_token(const Invocation& invocation) {
  constexpr std::uint64_t hour = 3600;
  constexpr std::uint64_t year = hour * 24 * 365;
  const SigningKey::Claims claims{
      .text = text_claims_of(invocation),
      .issued = std::chrono::system_clock::now(),
      .lifetime =
          std::chrono::seconds(invocation.unsigned_value("--seconds", 1, year).value_or(hour))};
  const std::string token =
      signing_key_of(invocation).sign(claims, invocation.value("--key-id").value_or(""));
  // A token is base64url and dots, which JSON does not escape.
  print_line(invocation.json() ? fmt::format(R"({{"token":"{}"}})", token) : token);
  return ExitCode::ok;
}

}  // namespace

Command token_command() {
  return {
      .name = "token",
      .summary = "Mint a player's token for testing, with no daemon",
      .operands = {"ACCOUNT", "The token's subject", 1, 1},
      .flags = {{"--secret-file", "FILE", "Sign with HS256, and the daemon's secret"},
                {"--key-file", "FILE", "Sign with RS256 or ES256, and this PEM private key"},
                {"--key-id", "ID", "The key's \"kid\" in the daemon's JWKS file"},
                {"--issuer", "NAME", "The daemon's --players-jwt-issuer"},
                {"--audience", "NAME", "The daemon's --players-jwt-audience"},
                {"--seconds", "N", "How long it lasts; 3600 by default, and at most a year"},
                {"--claim", "NAME=VALUE", "Text that the game gets in Connect; may be repeated"}},
      .examples = {"token ada --secret-file jwt.secret --issuer login --audience game",
                   "token ada --key-file jwt.key --issuer login --audience game --claim team=red"},
      .run = run_token};
}

}  // namespace orrery::cli
