#pragma once

#include <string>
#include <vector>

#include "cli/exit_code.hpp"

namespace orrery::cli {

class Invocation;

/// Describes one flag of a command.
struct Flag {
  std::string name;
  /// The name of the flag's value in the help. It is empty for a flag that takes no value.
  std::string value;
  std::string help;
};

/// Describes a command's positional arguments, and how many it takes.
struct Operands {
  static constexpr int any = -1;

  std::string name;
  std::string help;
  int minimum = 0;
  int maximum = 0;
};

/// Describes a command as plain data, so that only one file has to compile CLI11's headers.
struct Command {
  std::string name;
  std::string summary;
  Operands operands;
  std::vector<Flag> flags;
  /// An optional paragraph for the command's help.
  std::string details;
  /// Example command lines, without the program's name.
  std::vector<std::string> examples;
  ExitCode (*run)(const Invocation&) = nullptr;
};

}  // namespace orrery::cli
