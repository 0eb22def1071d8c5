#pragma once

#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "base/settings.hpp"

namespace orrery::server {

/// A command line that cannot be parsed, as opposed to a setting with an invalid value.
struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// What the daemon was asked to do, and with which settings.
struct Invocation {
  enum class Action { serve, check, probe, save, print };

  Action action = Action::serve;
  Settings settings;
  /// The help or version text, for `Action::print`.
  std::string text;
  /// The folder to write, for `Action::save`.
  std::string save_to;
  std::vector<std::string> warnings;
};

/// Layers the defaults, the config file, the `NAME=VALUE` entries of `environment` and then
/// `arguments`, which leave out the program's name. Throws `std::runtime_error`.
Invocation read_invocation(std::span<const std::string> arguments,
                           std::span<const std::string> environment);

}  // namespace orrery::server
