#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace httplib {
struct Request;
}

namespace orrery::cli::inspector {

/// Gives the HTTP status and the message for a request that is refused.
struct Rejection {
  int http_status;
  std::string reason;
};

/// Returns 128 random bits, in hexadecimal.
std::string random_key();

/// Checks a request's headers before its body is read. If `key` is empty, no key is required.
///
/// Any web page can make the user's browser send requests to loopback, and any local user can
/// connect to the port. The Host and Origin checks stop other pages, and the key stops other users.
std::optional<Rejection> check_request(const httplib::Request& request, std::uint16_t port,
                                       const std::string& key);

}  // namespace orrery::cli::inspector
