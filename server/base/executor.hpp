#pragma once

#include <chrono>
#include <functional>
#include <memory>

namespace orrery::server {

/// A thread that runs tasks one at a time, in the order posted. State that only its tasks touch
/// needs no lock.
class Executor {
 public:
  using Task = std::function<void()>;

  /// `name` shows in debuggers and in `top`, and is at most 15 characters.
  explicit Executor(const char* name);
  ~Executor();

  /// May be called from any thread. A task posted after `stop` is dropped.
  void post(Task task);
  /// Runs `task` once every `interval`, until `stop`. May be called once.
  void repeat(std::chrono::milliseconds interval, Task task);
  /// Waits until the tasks posted so far have run.
  void drain();
  /// Joins the thread. Executors that post to each other are all halted before any is stopped.
  void halt();
  /// Halts, and drops the tasks that are left.
  void stop();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Catches SIGTERM and SIGINT from its construction on.
class StopSignal {
 public:
  StopSignal();
  ~StopSignal();

  /// Returns once a signal has arrived or `raise` has been called, however long ago.
  void wait();
  /// May be called from any thread.
  void raise();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace orrery::server
