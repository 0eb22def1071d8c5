#include "base/status.hpp"

#include <absl/status/status.h>
#include <fmt/core.h>

#include <orrery/error.hpp>

#include "base/log.hpp"

namespace orrery::server {
namespace {

Code code_of(Error::Code code) {
  switch (code) {
    case Error::Code::invalid_argument:
      return Code::invalid_argument;
    case Error::Code::not_found:
      return Code::not_found;
    case Error::Code::already_exists:
      return Code::already_exists;
    case Error::Code::failed_precondition:
      return Code::failed_precondition;
    case Error::Code::limit_exceeded:
      return Code::resource_exhausted;
  }
  return Code::internal;
}

}  // namespace

void require_at_most(std::uint64_t amount, std::uint64_t limit, std::string_view what,
                     std::string_view setting) {
  if (amount <= limit) return;
  throw StatusError(Code::resource_exhausted,
                    fmt::format("{} is {}, and the limit is {}{}", what, amount, limit,
                                setting.empty() ? "" : fmt::format(" ({})", setting)));
}

std::string with_setting_name(std::string message) {
  constexpr std::string_view option = "(max_";
  const std::size_t at = message.rfind(option);
  return at == std::string::npos ? message : message.replace(at, option.size(), "(limits.");
}

std::string name_of(Code code) {
  return absl::StatusCodeToString(static_cast<absl::StatusCode>(code));
}

Status current_status() {
  try {
    throw;
  } catch (const StatusError& error) {
    return error.status();
  } catch (const Error& error) {
    const bool is_limit = error.code() == Error::Code::limit_exceeded;
    return {code_of(error.code()), is_limit ? with_setting_name(error.what()) : error.what()};
  } catch (const std::bad_alloc&) {
    return {Code::resource_exhausted, "the daemon is out of memory"};
  } catch (const std::exception& error) {
    log::write(log::Level::error, "a call failed", {{"error", error.what()}});
    return {Code::internal, error.what()};
  }
}

}  // namespace orrery::server
