#pragma once

#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "base/settings.hpp"

namespace orrery::server {

/// Flags that cannot be understood, as against a value that does not fit.
struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// What the daemon was asked to do, and with which settings.
struct Invocation {
  enum class Action { serve, check, probe, print };

  Action action = Action::serve;
  Settings settings;
  /// What to print: the help or the version.
  std::string text;
  std::vector<std::string> warnings;
};

/// Layers the defaults, the config file, the `NAME=VALUE` entries of `environment` and then
/// `arguments`, which leave out the program's name. Throws `std::runtime_error`.
Invocation read_invocation(std::span<const std::string> arguments,
                           std::span<const std::string> environment);

}  // namespace orrery::server
