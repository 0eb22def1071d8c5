#include "cli/inspector/request_filter.hpp"

#include <absl/strings/escaping.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <httplib.h>
#include <openssl/crypto.h>
#include <openssl/rand.h>

#include <array>
#include <stdexcept>

namespace orrery::cli::inspector {
namespace {

constexpr std::uint64_t max_request_bytes = 2 << 20;

bool is_own_host(const std::string& host, std::uint16_t port) {
  // Browsers leave out the default port.
  const std::string suffix = port == 80 ? "" : absl::StrCat(":", port);
  return host == "127.0.0.1" + suffix || host == "localhost" + suffix;
}

bool same_secret(const std::string& given, const std::string& expected) {
  return given.size() == expected.size() &&
         CRYPTO_memcmp(given.data(), expected.data(), expected.size()) == 0;
}

std::optional<Rejection> check_body(const httplib::Request& request) {
  // An HTML form cannot send this type, and a script of another origin needs a CORS preflight to
  // send it.
  if (request.get_header_value("Content-Type") != "application/json") {
    return Rejection{415, "the body must be application/json"};
  }
  // httplib's own size limit does not cover bodies that are chunked, compressed or of unstated
  // length.
  std::uint64_t bytes = 0;
  if (request.has_header("Transfer-Encoding") || request.has_header("Content-Encoding") ||
      !absl::SimpleAtoi(request.get_header_value("Content-Length"), &bytes)) {
    return Rejection{411, "the body must have a Content-Length and no encoding"};
  }
  if (bytes > max_request_bytes) return Rejection{413, "the request is larger than 2 MiB"};
  return std::nullopt;
}

}  // namespace

std::string random_key() {
  std::array<unsigned char, 16> bytes{};
  if (RAND_bytes(bytes.data(), bytes.size()) != 1) {
    throw std::runtime_error("the system has no random numbers for the inspector's key");
  }
  return absl::BytesToHexString(std::string(bytes.begin(), bytes.end()));
}

std::optional<Rejection> check_request(const httplib::Request& request, std::uint16_t port,
                                       const std::string& key) {
  const std::string host = request.get_header_value("Host");
  if (request.get_header_value_count("Host") != 1 || !is_own_host(host, port)) {
    return Rejection{403,
                     absl::StrCat("the host must be 127.0.0.1:", port, " or localhost:", port)};
  }
  if (request.has_header("Origin") && request.get_header_value("Origin") != "http://" + host) {
    return Rejection{403, "requests from other origins are refused"};
  }
  // GET and HEAD reach only the page's files, which are not secret, so they need no key.
  if (request.method == "GET" || request.method == "HEAD") return std::nullopt;
  if (request.method != "POST") return Rejection{405, "the method must be GET or POST"};
  if (!key.empty() && !same_secret(request.get_header_value("Inspector-Key"), key)) {
    return Rejection{401, "open the whole URL that orreryctl ui printed, with its key"};
  }
  return check_body(request);
}

}  // namespace orrery::cli::inspector
