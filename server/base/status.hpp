#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

namespace orrery::server {

/// How a call ends. The numbers are gRPC's.
enum class Code {
  ok = 0,
  cancelled = 1,
  invalid_argument = 3,
  not_found = 5,
  already_exists = 6,
  permission_denied = 7,
  resource_exhausted = 8,
  failed_precondition = 9,
  aborted = 10,
  out_of_range = 11,
  internal = 13,
  unavailable = 14,
  unauthenticated = 16,
};

/// The code's name as gRPC spells it: "NOT_FOUND".
std::string name_of(Code code);

struct Status {
  Code code = Code::ok;
  std::string message;
  /// Is set if the call took no effect, because this daemon does not lead its cluster. It is the
  /// leader's address, or empty if none is known.
  std::optional<std::string> leader{};

  [[nodiscard]] bool ok() const { return code == Code::ok; }
};

/// Thrown to end a call with an error.
class StatusError : public std::runtime_error {
 public:
  StatusError(Code code, const std::string& message) : std::runtime_error(message), code_(code) {}
  explicit StatusError(const Status& status)
      : std::runtime_error(status.message), code_(status.code), leader_(status.leader) {}

  [[nodiscard]] Code code() const { return code_; }
  [[nodiscard]] Status status() const { return {code_, what(), leader_}; }

 private:
  Code code_;
  std::optional<std::string> leader_;
};

/// Throws RESOURCE_EXHAUSTED if `amount` is over `limit`. `setting`, if any, names the limit.
void require_at_most(std::uint64_t amount, std::uint64_t limit, std::string_view what,
                     std::string_view setting = {});

/// Rewrites the ECS option in a limit's message, "(max_types)", as the setting "(limits.types)".
std::string with_setting_name(std::string message);

/// Converts the exception that is being handled into a status for the client.
Status current_status();

}  // namespace orrery::server
