#pragma once

#include <fmt/core.h>

#include <stdexcept>

namespace orrery::cli {

/// Lists orreryctl's exit codes. Scripts rely on the numbers, so they must not change.
enum class ExitCode {
  ok = 0,
  failed = 1,
  usage = 2,
  refused = 3,
  not_found = 4,
  unavailable = 5,
  denied = 6,
  not_serving = 7,
};

/// Reports a usage error, which ends the command with `ExitCode::usage`.
template <class... Values>
[[noreturn]] void reject(fmt::format_string<Values...> format, Values&&... values) {
  throw std::invalid_argument(fmt::format(format, std::forward<Values>(values)...));
}

}  // namespace orrery::cli
