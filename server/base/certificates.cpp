#include "base/certificates.hpp"

#include <fmt/chrono.h>
#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

#include <algorithm>
#include <ctime>
#include <limits>
#include <memory>
#include <stdexcept>
#include <vector>

#include "base/pem.hpp"

namespace orrery::server {
namespace {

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

TlsContext make_tls_context(const Certificates& certificates) {
  ERR_clear_error();
  const std::shared_ptr<SSL_CTX> context(SSL_CTX_new(TLS_server_method()), SSL_CTX_free);
  const std::vector<PemBlock> chain = blocks_of(certificates.chain, "CERTIFICATE");
  std::time_t expiry = std::numeric_limits<std::time_t>::max();
  for (const PemBlock& block : chain) {
    const Owned<X509> link = read_certificate(block);
    const bool usable = &block == chain.data()
                            ? SSL_CTX_use_certificate(context.get(), link.get()) == 1
                            : SSL_CTX_add1_chain_cert(context.get(), link.get()) == 1;
    if (!usable) block.refuse("TLS cannot use this certificate");
    expiry = std::min(expiry, require_current(block));
  }

  const PemBlock key = blocks_of(certificates.key, "PRIVATE KEY").front();
  const Owned<EVP_PKEY> private_key = read_key(key);
  if (X509_check_private_key(SSL_CTX_get0_certificate(context.get()), private_key.get()) != 1 ||
      SSL_CTX_use_PrivateKey(context.get(), private_key.get()) != 1) {
    key.refuse(
        fmt::format("this is not the key of the first certificate in {}", certificates.chain.path));
  }
  if (!certificates.client_authorities.path.empty()) {
    expiry =
        std::min(expiry, last_expiry(blocks_of(certificates.client_authorities, "CERTIFICATE")));
  }
  return {context, expiry};
}

void require_certificate_for(const SecretFile& chain, std::string_view address) {
  std::string host(address.substr(0, address.rfind(':')));
  std::erase_if(host, [](char letter) { return letter == '[' || letter == ']'; });
  const PemBlock first = blocks_of(chain, "CERTIFICATE").front();
  const Owned<X509> certificate = read_certificate(first);
  if (X509_check_ip_asc(certificate.get(), host.c_str(), 0) == 1 ||
      X509_check_host(certificate.get(), host.data(), host.size(), 0, nullptr) == 1) {
    return;
  }
  ERR_clear_error();
  first.refuse(fmt::format(
      "this certificate is not for {} (--advertise), so no standby could follow this daemon",
      host));
}

}  // namespace orrery::server
