#pragma once

#include "daemon.hpp"

namespace orrery::e2e {

/// Runs the real orreryctl against one daemon. A command line is split at spaces, except inside
/// single quotes. `$0`, `$1` and so on stand for the arguments that follow the line.
class Ctl {
 public:
  explicit Ctl(const std::string& target) : program{ORRERYCTL, "--target", target} {}
  explicit Ctl(const client::LocalDaemon& daemon) : Ctl(daemon.address()) {}

  /// Runs a command that must succeed, and returns its output.
  template <class... Values>
  std::string operator()(const std::string& line, const Values&... values) const {
    return output_of(substitute(line, values...));
  }
  /// Runs a command, and returns its exit code, a space, and its standard error.
  template <class... Values>
  std::string failure(const std::string& line, const Values&... values) const {
    const ProcessResult outcome = run(command(substitute(line, values...)));
    return substitute("$0 ", outcome.exit_code) + outcome.errors;
  }
  template <class Response>
  Response json(const std::string& line) const {
    Response response;
    parse_into(response, output_of(line + " --json"));
    return response;
  }
  [[nodiscard]] Arguments command(const std::string& line) const;

  Arguments program;

 private:
  [[nodiscard]] std::string output_of(const std::string& line) const;
};

/// Waits until a process has printed `text`, on either of its outputs.
void await_text(client::Process& process, const std::string& text);

/// Splits a table into lines, with the padding between cells reduced to one space.
Lines table_lines(const std::string& table);

}  // namespace orrery::e2e
