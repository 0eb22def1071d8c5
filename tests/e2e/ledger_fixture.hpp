#pragma once

#include <filesystem>
#include <map>
#include <memory>

#include "daemon.hpp"

namespace orrery::e2e {

/// Runs the plugin `ledger` on a data directory. The plugin's file starts as version 1, and a test
/// can replace it.
class LedgerFixture {
 public:
  LedgerFixture() { install(1); }

  /// Overwrites the plugin's file in place, as `cp` does.
  void install(int version) const {
    folder.write("ledger.so", read_file(test_plugin(substitute("ledger$0", version))));
  }
  [[nodiscard]] Arguments flags(const Arguments& more = {}) const {
    return Arguments{"--paused", "--data-dir", data, "--plugin", folder.path("ledger.so")} + more;
  }
  /// Stops the running daemon, if there is one, and starts another.
  void start(const Arguments& more = {}) {
    daemon.reset();
    daemon = std::make_unique<Daemon>(flags(more));
  }
  void crash_and_start(const Arguments& more = {}) {
    daemon->kill();
    start(more);
  }
  /// Runs a daemon that must fail to start, and returns the last line of its log.
  [[nodiscard]] static std::string startup_failure(const Arguments& daemon_flags) {
    const ProcessResult outcome = run(
        Arguments{ORRERYD, "--listen", "127.0.0.1:0", "--metrics-listen", "off"} + daemon_flags);
    CHECK(outcome.exit_code == 1);
    return lines_of(outcome.errors).back();
  }

  std::uint64_t open_account(int coins) const {
    return daemon->spawn("{components: {Account: {coins: $0, percent: 25}, Owner: {name: 'n$0'}}}",
                         coins);
  }
  [[nodiscard]] std::map<std::string, std::string> files() const {
    std::map<std::string, std::string> contents;
    for (const auto& file : std::filesystem::directory_iterator(data)) {
      contents[file.path().filename()] = read_file(file);
    }
    return contents;
  }

  Folder folder;
  const std::string data = folder.path("data");
  std::unique_ptr<Daemon> daemon;
};

}  // namespace orrery::e2e
