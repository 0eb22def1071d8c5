#pragma once

#include <sys/types.h>

#include <chrono>
#include <cstdio>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace orrery::client {

using Arguments = std::vector<std::string>;

Arguments operator+(Arguments first, const Arguments& second);

/// Polls until `condition` holds, and says whether it did within `timeout`.
bool wait_until(const std::function<bool()>& condition, std::chrono::milliseconds timeout);

/// Runs a child process and captures its output. The child is killed when this object is destroyed,
/// or when the thread that created it exits.
class Process {
 public:
  /// The first word of `command` is the program, which is looked for on PATH.
  explicit Process(Arguments command);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  [[nodiscard]] pid_t pid() const { return pid_; }
  /// These return what the child has written so far to standard output and to standard error.
  [[nodiscard]] std::string output() const;
  [[nodiscard]] std::string errors(std::size_t from = 0) const;

  void signal(int number);
  /// Returns nothing while the child runs. As in a shell, death by a signal gives 128 plus the
  /// signal's number.
  std::optional<int> exit_code();
  /// Waits for the exit code, and throws if there is none within `timeout`.
  int wait(std::chrono::milliseconds timeout);

 private:
  using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;
  static File temporary_file();

  std::string program_;
  // The output goes to files, because a full pipe would block the child.
  File output_ = temporary_file();
  File errors_ = temporary_file();
  pid_t pid_ = 0;
  std::optional<int> exit_code_;
};

}  // namespace orrery::client
