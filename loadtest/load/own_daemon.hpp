#pragma once

#include <memory>
#include <string>

#include "client/local_daemon.hpp"
#include "load/target.hpp"

namespace orrery::load {

/// Runs the orreryd that is beside this program.
class OwnDaemon {
 public:
  /// `environment` holds settings as NAME=VALUE, which the flags override.
  OwnDaemon(const client::Arguments& environment, client::Arguments flags);

  [[nodiscard]] std::string address(std::string_view service = "grpc") const {
    return running_->address(service);
  }
  [[nodiscard]] std::string log() const { return running_->log(); }
  /// The CPU time of all of its threads, since it last started.
  [[nodiscard]] Seconds cpu_time() const;

  /// Sends SIGKILL, and waits for the end.
  void kill();
  /// Starts it again with the same flags, after `kill`, and waits until it is ready.
  void start();
  /// Sends SIGTERM, and waits for the exit code.
  int stop() { return running_->stop(); }

 private:
  client::Arguments program_;
  client::Arguments flags_;
  std::unique_ptr<client::LocalDaemon> running_;
};

/// The CPU time of all of this program's threads.
Seconds own_cpu_time();

}  // namespace orrery::load
