#pragma once

#include <chrono>
#include <string>

#include "../catch.hpp"
#include "client/local_daemon.hpp"
#include "client/temporary_folder.hpp"

namespace package {

using orrery::client::Arguments;
using orrery::client::LocalDaemon;

/// Gives a test an empty folder outside the checkout, in which it does what a user would.
class UserFolder {
 public:
  [[nodiscard]] std::string path(const std::string& name) const { return folder_.path() / name; }

  /// Runs a script in the folder and returns its output. The script must succeed, and is given
  /// $SOURCE, $BUILD and $CXX.
  std::string shell(const std::string& script) const {
    const std::string source = "SOURCE=" SOURCE_FOLDER;
    const std::string build = "BUILD=" BUILD_FOLDER;
    const std::string compiler = "CXX=" COMPILER;
    orrery::client::Process bash({"env", "--chdir", folder_.path(), "--unset=CXXFLAGS",
                                  "--unset=CMAKE_BUILD_TYPE", source, build, compiler, "bash",
                                  "-euo", "pipefail", "-c", script});
    const int exit_code = bash.wait(std::chrono::minutes(9));
    INFO(script << "\n" << bash.output() << bash.errors());
    REQUIRE(exit_code == 0);
    return bash.output();
  }

  /// Returns the output of `status` from the orreryctl that is installed under `prefix`.
  [[nodiscard]] std::string status(const std::string& prefix, const LocalDaemon& daemon) const {
    return shell("'" + prefix + "/bin/orreryctl' --target " + daemon.address() + " status");
  }

 private:
  orrery::client::TemporaryFolder folder_;
};

}  // namespace package
