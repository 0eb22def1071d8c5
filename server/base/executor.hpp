#pragma once

#include <chrono>
#include <functional>
#include <memory>

namespace orrery::server {

struct ExecutorOptions {
  std::size_t threads = 1;
  /// Is added to the threads' nice value, so that they give way to the daemon's other threads.
  int nice = 0;
};

/// Threads that start tasks in the order posted. With one thread, state that only its tasks touch
/// needs no lock.
class Executor {
 public:
  using Task = std::function<void()>;

  /// `name` shows in debuggers and in `top`, and is at most 15 characters.
  explicit Executor(const char* name, ExecutorOptions options = {});
  ~Executor();

  /// May be called from any thread. A task posted after `stop` is dropped.
  void post(Task task);
  /// Runs `task` once every `interval`, until `stop`. May be called once.
  void repeat(std::chrono::milliseconds interval, Task task);
  /// Calls `job(index)` for each index, on the caller's thread and on those of its own that are
  /// free, so a task may call it. If jobs throw, it throws one of their exceptions at the end.
  void parallel_for(std::size_t jobs, const std::function<void(std::size_t)>& job);
  /// Waits until the tasks posted so far have run, if there is one thread.
  void drain();
  /// Joins the threads. Executors that post to each other are all halted before any is stopped.
  void halt();
  /// Halts, and drops the tasks that are left.
  void stop();

  [[nodiscard]] std::size_t threads() const { return threads_; }

 private:
  struct State;
  std::size_t threads_;
  std::unique_ptr<State> state_;
};

/// Catches SIGTERM and SIGINT from its construction on.
class StopSignal {
 public:
  StopSignal();
  ~StopSignal();

  /// Returns once a signal has arrived or `raise` has been called, however long ago.
  void wait();
  /// Undoes `raise`. Returns false if a signal has arrived, which stays.
  [[nodiscard]] bool lower();
  /// May be called from any thread.
  void raise();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace orrery::server
