#include "grpc/certificates.hpp"

#include <fmt/chrono.h>
#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/ssl.h>

#include <algorithm>
#include <ctime>
#include <limits>
#include <memory>
#include <stdexcept>
#include <vector>

namespace orrery::server {
namespace {

template <class T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

/// The text from one "-----BEGIN" up to the next.
struct PemBlock {
  const SecretFile& file;
  std::string_view text;
  std::size_t line;

  [[nodiscard]] Owned<BIO> open() const {
    return {BIO_new_mem_buf(text.data(), static_cast<int>(text.size())), BIO_vfree};
  }

  [[noreturn]] void refuse(std::string_view why) const {
    const char* reason = ERR_reason_error_string(ERR_peek_error());
    ERR_clear_error();
    throw std::runtime_error(fmt::format("{}:{}: {}{}", file.path, line, why,
                                         reason == nullptr ? "" : fmt::format(" ({})", reason)));
  }
};

/// The blocks whose label ends in `label`, of which there must be one. A file may hold others.
std::vector<PemBlock> blocks_of(const SecretFile& file, std::string_view label) {
  constexpr std::string_view begin = "-----BEGIN ";
  const std::string_view text = file.text;
  std::vector<PemBlock> blocks;
  std::size_t line = 1;
  for (std::size_t at = 0; at < text.size();) {
    const std::string_view block = text.substr(at, text.find(begin, at + 1) - at);
    if (block.starts_with(begin) && block.substr(0, block.find("-----", 1)).ends_with(label)) {
      blocks.push_back({file, block, line});
      if (at > 0 && text[at - 1] != '\n') blocks.back().refuse("-----BEGIN must start its line");
    }
    line += std::ranges::count(block, '\n');
    at += block.size();
  }
  if (blocks.empty()) {
    PemBlock{file, text, 1}.refuse(
        fmt::format("there is no {}{}-----; the file must be PEM", begin, label));
  }
  return blocks;
}

Owned<X509> read_certificate(const PemBlock& block) {
  Owned<X509> certificate(PEM_read_bio_X509(block.open().get(), nullptr, nullptr, nullptr),
                          X509_free);
  if (!certificate) block.refuse("this certificate is damaged");
  return certificate;
}

Owned<EVP_PKEY> read_key(const PemBlock& block) {
  if (block.text.find("ENCRYPTED") != std::string_view::npos) {
    block.refuse("this key has a passphrase; `openssl pkey` removes it");
  }
  Owned<EVP_PKEY> key(PEM_read_bio_PrivateKey(block.open().get(), nullptr, nullptr, nullptr),
                      EVP_PKEY_free);
  if (!key) block.refuse("this key is damaged");
  return key;
}

std::time_t unix_time(const ASN1_TIME* time) {
  std::tm parts{};
  ASN1_TIME_to_tm(time, &parts);
  return timegm(&parts);
}

/// Throws unless the certificate is valid at present. Returns its expiry time.
std::time_t require_current(const PemBlock& block) {
  // The issuer's clock may be slightly ahead of this machine's.
  constexpr std::time_t skew_seconds = 60;
  const Owned<X509> certificate = read_certificate(block);
  const std::time_t from = unix_time(X509_get0_notBefore(certificate.get()));
  const std::time_t until = unix_time(X509_get0_notAfter(certificate.get()));
  if (until < std::time(nullptr)) {
    block.refuse(fmt::format("this certificate expired at {:%FT%TZ}", fmt::gmtime(until)));
  }
  if (from > std::time(nullptr) + skew_seconds) {
    block.refuse(fmt::format("this certificate is not valid until {:%FT%TZ}", fmt::gmtime(from)));
  }
  return until;
}

/// A bundle may keep authorities that have expired, so long as one has not.
std::time_t last_expiry(const std::vector<PemBlock>& authorities) {
  const auto expiry = [](const PemBlock& block) {
    return unix_time(X509_get0_notAfter(read_certificate(block).get()));
  };
  return require_current(*std::ranges::max_element(authorities, {}, expiry));
}

}  // namespace

std::int64_t check_certificates(const Certificates& certificates) {
  ERR_clear_error();
  const Owned<SSL_CTX> trial(SSL_CTX_new(TLS_server_method()), SSL_CTX_free);
  const std::vector<PemBlock> chain = blocks_of(certificates.chain, "CERTIFICATE");
  std::time_t expiry = std::numeric_limits<std::time_t>::max();
  for (const PemBlock& block : chain) {
    const Owned<X509> link = read_certificate(block);
    const bool usable = &block == chain.data()
                            ? SSL_CTX_use_certificate(trial.get(), link.get()) == 1
                            : SSL_CTX_add1_chain_cert(trial.get(), link.get()) == 1;
    if (!usable) block.refuse("TLS cannot use this certificate");
    expiry = std::min(expiry, require_current(block));
  }

  const PemBlock key = blocks_of(certificates.key, "PRIVATE KEY").front();
  if (X509_check_private_key(SSL_CTX_get0_certificate(trial.get()), read_key(key).get()) != 1) {
    key.refuse(
        fmt::format("this is not the key of the first certificate in {}", certificates.chain.path));
  }
  if (certificates.client_authorities.path.empty()) return expiry;
  return std::min(expiry, last_expiry(blocks_of(certificates.client_authorities, "CERTIFICATE")));
}

}  // namespace orrery::server
