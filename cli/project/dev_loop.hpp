#pragma once

#include <atomic>
#include <optional>
#include <set>
#include <string>

#include "cli/project/file_times.hpp"
#include "cli/project/shown_process.hpp"
#include "client/client.hpp"

namespace orrery::cli {

/// Keeps a daemon running the latest build of the project in the working directory.
class DevLoop {
 public:
  /// `endpoint` gives the credentials for the daemon, whose address comes from its log.
  DevLoop(std::string config, client::Arguments daemon_flags, client::Endpoint endpoint);

  /// Returns after Ctrl-C, once the daemon has stopped.
  void run();

 private:
  /// Builds, and then reloads or starts the daemon.
  void on_save(bool config_changed);
  [[nodiscard]] bool build();
  /// Runs a command to its end, and returns whether it succeeded.
  [[nodiscard]] bool run_tool(const client::Arguments& command);
  void start_daemon();
  void stop_daemon();
  void reload();
  /// Asks the daemon which files it reads besides its plugins.
  void learn_assets();
  /// Shows the daemon's log, and starts it again if it has crashed.
  void tend_daemon();
  /// Returns false once the user has interrupted.
  [[nodiscard]] bool pause() const;

  const std::string config_;
  const client::Arguments daemon_flags_;
  client::Endpoint endpoint_;
  std::atomic<bool> interrupted_ = false;
  std::optional<ShownProcess> daemon_;
  std::set<std::string> assets_;
  /// The sources as the latest build found them.
  FileTimes sources_;
  /// The crashes since the last save. A daemon that keeps crashing waits for the next one.
  int crashes_ = 0;
  /// Whether the config has changed since the daemon read it.
  bool restart_due_ = false;
};

}  // namespace orrery::cli
