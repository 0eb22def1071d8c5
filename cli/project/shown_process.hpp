#pragma once

#include <string>

#include "cli/terminal/output.hpp"
#include "client/process.hpp"

namespace orrery::cli {

/// A child process whose standard error is passed on, a line at a time.
class ShownProcess : public client::Process {
 public:
  using Process::Process;

  /// Prints the whole lines that are new since the last call, and returns them.
  std::string show_errors() {
    std::string lines = errors(shown_);
    lines.resize(lines.rfind('\n') + 1);
    shown_ += lines.size();
    print_lines(lines);
    return lines;
  }

 private:
  std::size_t shown_ = 0;
};

}  // namespace orrery::cli
