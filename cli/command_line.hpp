#pragma once

#include <map>
#include <optional>
#include <span>

#include "cli/command.hpp"
#include "client/endpoint.hpp"

namespace orrery::cli {

using Words = std::vector<std::string>;

/// Holds the parsed command line, including the values from environment variables.
struct CommandLine {
  const Command* command = nullptr;
  client::Endpoint endpoint;
  std::string timeout_seconds = "30";
  bool json = false;
  Words operands;
  /// Maps each of the command's flags to its values, with one value for each time that it was
  /// given.
  std::map<std::string, Words> flags;
};

/// Returns nothing if it printed the help or the version. Throws `std::invalid_argument` for a
/// usage error.
std::optional<CommandLine> parse_command_line(int argc, char** argv,
                                              std::span<const Command> commands);

}  // namespace orrery::cli
