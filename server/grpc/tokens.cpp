#include "grpc/tokens.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <fmt/core.h>
#include <openssl/crypto.h>
#include <openssl/sha.h>

#include <algorithm>
#include <stdexcept>

namespace orrery::server {
namespace {

constexpr std::size_t max_tokens = 4096;
constexpr std::size_t max_token_bytes = 1024;
constexpr std::size_t min_safe_token_bytes = 16;

Role role_named(const std::string& word) {
  for (const Role role : {Role::reader, Role::gateway, Role::admin, Role::standby, Role::world}) {
    if (absl::AsciiStrToLower(word) == name_of(role)) return role;
  }
  return Role::anonymous;
}

}  // namespace

TokenDigest digest_token(std::string_view token) {
  TokenDigest digest;
  SHA256(reinterpret_cast<const unsigned char*>(token.data()), token.size(), digest.data());
  return digest;
}

Tokens::Tokens(std::string_view text, const std::string& path) {
  const std::string lines = absl::StrReplaceAll(std::string(text), {{"\r\n", "\n"}, {"\r", "\n"}});
  std::size_t number = 0;
  for (const absl::string_view line : absl::StrSplit(lines, '\n')) {
    ++number;
    std::vector<std::string> words =
        absl::StrSplit(line, absl::ByAnyChar(" \t"), absl::SkipEmpty());
    words.erase(std::ranges::find(words, '#', [](const std::string& word) { return word[0]; }),
                words.end());
    if (!words.empty()) add(words, path, number);
  }
  if (entries_.empty()) {
    throw std::runtime_error(path + ":1: there is no token; write lines of ROLE TOKEN");
  }
}

void Tokens::add(const std::vector<std::string>& words, const std::string& path, std::size_t line) {
  const auto require = [&](bool holds, std::string_view why) {
    if (!holds) throw std::runtime_error(fmt::format("{}:{}: {}", path, line, why));
  };
  require(std::ranges::all_of(words,
                              [](const std::string& word) {
                                return std::ranges::all_of(word, absl::ascii_isgraph);
                              }),
          "there is a character that is not printable ASCII, such as a no-break space");
  require(words.size() == 2, "a line is two words, ROLE TOKEN, and then perhaps a # comment");
  const Role role = role_named(words[0]);
  require(role != Role::anonymous,
          "the first word must be a role: reader, gateway, admin, standby or world");

  const std::string& token = words[1];
  require(token.front() != '"' && token.front() != '\'', "write the token without quotes");
  require(token.size() <= max_token_bytes,
          fmt::format("a token is at most {} characters", max_token_bytes));
  require(entries_.size() < max_tokens, fmt::format("a file has at most {} tokens", max_tokens));
  const TokenDigest digest = digest_token(token);
  if (const auto duplicate = std::ranges::find(entries_, digest, &Entry::digest);
      duplicate != entries_.end()) {
    return require(duplicate->role == role,
                   fmt::format("line {} gives this token another role", duplicate->line));
  }
  entries_.push_back({digest, role, line});
  if (token.size() < min_safe_token_bytes) {
    warnings_.push_back(fmt::format(
        "{}:{}: this token is short enough to guess; `openssl rand -hex 32` makes a sound one",
        path, line));
  }
}

Role Tokens::role_of(const TokenDigest& digest) const {
  int role = 0;
  for (const Entry& entry : entries_) {
    const bool same = CRYPTO_memcmp(entry.digest.data(), digest.data(), digest.size()) == 0;
    role |= static_cast<int>(same) * static_cast<int>(entry.role);
  }
  return static_cast<Role>(role);
}

}  // namespace orrery::server
