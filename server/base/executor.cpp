#include "base/executor.hpp"

#include <pthread.h>
#include <unistd.h>

#include <asio/executor_work_guard.hpp>
#include <asio/io_context.hpp>
#include <asio/post.hpp>
#include <asio/signal_set.hpp>
#include <asio/steady_timer.hpp>
#include <atomic>
#include <csignal>
#include <future>
#include <latch>
#include <thread>
#include <tuple>
#include <vector>

namespace orrery::server {
namespace {

/// The jobs of one `parallel_for`. A thread that comes late finds none, and never touches `job`.
struct SharedJobs {
  SharedJobs(std::size_t jobs, const std::function<void(std::size_t)>& function)
      : count(jobs), job(function), unfinished(static_cast<std::ptrdiff_t>(jobs)) {}

  void run() {
    for (std::size_t index = 0; (index = next++) < count; unfinished.count_down()) {
      try {
        job(index);
      } catch (...) {
        if (!failed.exchange(true)) failure = std::current_exception();
      }
    }
  }

  std::size_t count;
  const std::function<void(std::size_t)>& job;
  std::atomic<std::size_t> next = 0;
  std::latch unfinished;
  std::atomic<bool> failed = false;
  std::exception_ptr failure;
};

}  // namespace

struct Executor::State {
  explicit State(std::size_t concurrency) : context(static_cast<int>(concurrency)) {}

  asio::io_context context;
  asio::executor_work_guard<asio::io_context::executor_type> keep_running{context.get_executor()};
  asio::steady_timer timer{context};
  std::vector<std::thread> threads;

  void repeat(std::chrono::milliseconds interval, Task task) {
    timer.expires_after(interval);
    timer.async_wait([this, interval, task = std::move(task)](const asio::error_code& error) {
      if (error) return;
      task();
      repeat(interval, task);
    });
  }
};

Executor::Executor(const char* name, ExecutorOptions options)
    : threads_(options.threads), state_(std::make_unique<State>(options.threads)) {
  try {
    for (std::size_t i = 0; i < threads_; ++i) {
      std::thread& thread = state_->threads.emplace_back([&context = state_->context, options] {
        // On Linux a nice value is per thread.
        if (options.nice != 0) std::ignore = nice(options.nice);
        context.run();
      });
      pthread_setname_np(thread.native_handle(), name);
    }
  } catch (...) {
    halt();
    throw;
  }
}

Executor::~Executor() { stop(); }

void Executor::post(Task task) {
  if (state_) asio::post(state_->context, std::move(task));
}

void Executor::repeat(std::chrono::milliseconds interval, Task task) {
  post([this, interval, task = std::move(task)] { state_->repeat(interval, task); });
}

void Executor::parallel_for(std::size_t jobs, const std::function<void(std::size_t)>& job) {
  if (jobs == 1) return job(0);
  const auto shared = std::make_shared<SharedJobs>(jobs, job);
  for (std::size_t i = 1; i < std::min(jobs, threads_); ++i) post([shared] { shared->run(); });
  shared->run();
  shared->unfinished.wait();
  if (shared->failure) std::rethrow_exception(std::exchange(shared->failure, nullptr));
}

void Executor::drain() {
  const auto reached = std::make_shared<std::promise<void>>();
  post([reached] { reached->set_value(); });
  reached->get_future().wait();
}

void Executor::halt() {
  if (!state_) return;
  state_->context.stop();
  for (std::thread& thread : state_->threads) thread.join();
  state_->threads.clear();
}

void Executor::stop() {
  halt();
  state_.reset();
}

struct StopSignal::State {
  asio::io_context context{1};
  asio::signal_set signals{context, SIGTERM, SIGINT};
  bool signalled = false;
};

StopSignal::StopSignal() : state_(std::make_unique<State>()) {
  state_->signals.async_wait([this](const asio::error_code&, int) { state_->signalled = true; });
}

StopSignal::~StopSignal() = default;

void StopSignal::wait() { state_->context.run(); }

bool StopSignal::lower() {
  state_->context.restart();
  state_->context.poll();
  return !state_->signalled;
}

void StopSignal::raise() { state_->context.stop(); }

}  // namespace orrery::server
