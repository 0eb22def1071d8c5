#pragma once

#include <string>
#include <string_view>

#include "client/process.hpp"

namespace orrery::client {

/// Runs orreryd as a child process, on loopback ports that the system chooses.
class LocalDaemon {
 public:
  /// `program` is orreryd's path, optionally preceded by a launcher such as `env`. Returns once the
  /// daemon is ready. If it does not start, the exception holds its log.
  LocalDaemon(const Arguments& program, const Arguments& flags);

  /// Returns the HOST:PORT of the listener "grpc", "metrics" or "health".
  [[nodiscard]] std::string address(std::string_view service = "grpc") const;
  /// Returns the log so far, with one JSON object on each line.
  [[nodiscard]] std::string log() const { return process_.errors(); }
  [[nodiscard]] Process& process() { return process_; }

  /// Sends SIGTERM, and waits for the exit code.
  int stop();

 private:
  Process process_;
};

}  // namespace orrery::client
