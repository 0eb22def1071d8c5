#include "port/tls_session.hpp"

#include <openssl/err.h>
#include <openssl/ssl.h>

#include <new>

namespace orrery::server {

TlsSession::TlsSession(SSL_CTX& context) : ssl_(SSL_new(&context), SSL_free) {
  if (!ssl_) throw std::bad_alloc();
  SSL_set_bio(ssl_.get(), BIO_new(BIO_s_mem()), BIO_new(BIO_s_mem()));
  if (SSL_get_rbio(ssl_.get()) == nullptr || SSL_get_wbio(ssl_.get()) == nullptr) {
    throw std::bad_alloc();
  }
  SSL_set_accept_state(ssl_.get());
}

void TlsSession::receive(std::string_view bytes) {
  BIO_write(SSL_get_rbio(ssl_.get()), bytes.data(), static_cast<int>(bytes.size()));
}

std::optional<std::size_t> TlsSession::read(std::span<char> plain, std::string& wire) {
  // The queue of errors is the thread's, and another connection's would pass for this one's.
  ERR_clear_error();
  std::size_t size = 0;
  const int result = SSL_read_ex(ssl_.get(), plain.data(), plain.size(), &size);
  const bool is_open = result == 1 || SSL_get_error(ssl_.get(), result) == SSL_ERROR_WANT_READ;
  take_output(wire);
  return is_open ? std::optional(size) : std::nullopt;
}

void TlsSession::write(std::string_view plain, std::string& wire) {
  // A record at a time, since OpenSSL's buffer never shrinks. A failure shows in the next read.
  for (std::size_t at = 0; at < plain.size(); at += SSL3_RT_MAX_PLAIN_LENGTH) {
    const std::string_view record = plain.substr(at, SSL3_RT_MAX_PLAIN_LENGTH);
    SSL_write(ssl_.get(), record.data(), static_cast<int>(record.size()));
    take_output(wire);
  }
}

void TlsSession::shut_down(std::string& wire) {
  if (is_established()) SSL_shutdown(ssl_.get());
  take_output(wire);
}

bool TlsSession::is_established() const { return SSL_is_init_finished(ssl_.get()) == 1; }

void TlsSession::take_output(std::string& wire) {
  BIO* const output = SSL_get_wbio(ssl_.get());
  const std::size_t size = BIO_ctrl_pending(output);
  if (size == 0) return;
  wire.resize(wire.size() + size);
  BIO_read(output, &wire[wire.size() - size], static_cast<int>(size));
}

}  // namespace orrery::server
