#pragma once

#include <openssl/types.h>

#include <memory>
#include <string_view>
#include <vector>

#include "base/secret_file.hpp"

namespace orrery::server {

/// One of OpenSSL's objects, with the function that frees it.
template <class T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

/// The text from one "-----BEGIN" up to the next.
struct PemBlock {
  const SecretFile& file;
  std::string_view text;
  std::size_t line;

  /// What follows "-----BEGIN", such as "PUBLIC KEY".
  [[nodiscard]] std::string_view label() const;
  [[nodiscard]] Owned<BIO> open() const;
  /// Throws `std::runtime_error`, with the path, the line and OpenSSL's reason.
  [[noreturn]] void refuse(std::string_view why) const;
};

/// The blocks whose label ends in `label`, of which there must be one. A file may hold others.
std::vector<PemBlock> blocks_of(const SecretFile& file, std::string_view label);

Owned<X509> read_certificate(const PemBlock& block);

}  // namespace orrery::server
