#include "base/pem.hpp"

#include <fmt/core.h>
#include <openssl/err.h>
#include <openssl/pem.h>

#include <algorithm>
#include <stdexcept>

namespace orrery::server {
namespace {

constexpr std::string_view pem_begin = "-----BEGIN ";

}  // namespace

std::string_view PemBlock::label() const {
  const std::string_view rest = text.substr(pem_begin.size());
  return rest.substr(0, rest.find("-----"));
}

Owned<BIO> PemBlock::open() const {
  return {BIO_new_mem_buf(text.data(), static_cast<int>(text.size())), BIO_vfree};
}

void PemBlock::refuse(std::string_view why) const {
  const char* reason = ERR_reason_error_string(ERR_peek_error());
  ERR_clear_error();
  throw std::runtime_error(fmt::format("{}:{}: {}{}", file.path, line, why,
                                       reason == nullptr ? "" : fmt::format(" ({})", reason)));
}

std::vector<PemBlock> blocks_of(const SecretFile& file, std::string_view label) {
  const std::string_view text = file.text;
  std::vector<PemBlock> blocks;
  std::size_t line = 1;
  for (std::size_t at = 0; at < text.size();) {
    const PemBlock block{file, text.substr(at, text.find(pem_begin, at + 1) - at), line};
    if (block.text.starts_with(pem_begin) && block.label().ends_with(label)) {
      if (at > 0 && text[at - 1] != '\n') block.refuse("-----BEGIN must start its line");
      blocks.push_back(block);
    }
    line += std::ranges::count(block.text, '\n');
    at += block.text.size();
  }
  if (blocks.empty()) {
    PemBlock{file, text, 1}.refuse(
        fmt::format("there is no {}{}-----; the file must be PEM", pem_begin, label));
  }
  return blocks;
}

Owned<X509> read_certificate(const PemBlock& block) {
  Owned<X509> certificate(PEM_read_bio_X509(block.open().get(), nullptr, nullptr, nullptr),
                          X509_free);
  if (!certificate) block.refuse("this certificate is damaged");
  return certificate;
}

}  // namespace orrery::server
