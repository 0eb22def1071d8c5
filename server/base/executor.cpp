#include "base/executor.hpp"

#include <pthread.h>

#include <asio/executor_work_guard.hpp>
#include <asio/io_context.hpp>
#include <asio/post.hpp>
#include <asio/signal_set.hpp>
#include <asio/steady_timer.hpp>
#include <csignal>
#include <future>
#include <thread>

namespace orrery::server {

struct Executor::State {
  asio::io_context context{1};
  asio::executor_work_guard<asio::io_context::executor_type> keep_running{context.get_executor()};
  asio::steady_timer timer{context};
  std::thread thread;

  void repeat(std::chrono::milliseconds interval, Task task) {
    timer.expires_after(interval);
    timer.async_wait([this, interval, task = std::move(task)](const asio::error_code& error) {
      if (error) return;
      task();
      repeat(interval, task);
    });
  }
};

Executor::Executor(const char* name) : state_(std::make_unique<State>()) {
  state_->thread = std::thread([this] { state_->context.run(); });
  pthread_setname_np(state_->thread.native_handle(), name);
}

Executor::~Executor() { stop(); }

void Executor::post(Task task) {
  if (state_) asio::post(state_->context, std::move(task));
}

void Executor::repeat(std::chrono::milliseconds interval, Task task) {
  post([this, interval, task = std::move(task)] { state_->repeat(interval, task); });
}

void Executor::drain() {
  const auto reached = std::make_shared<std::promise<void>>();
  post([reached] { reached->set_value(); });
  reached->get_future().wait();
}

void Executor::halt() {
  if (!state_ || !state_->thread.joinable()) return;
  state_->context.stop();
  state_->thread.join();
}

void Executor::stop() {
  halt();
  state_.reset();
}

struct StopSignal::State {
  asio::io_context context{1};
  asio::signal_set signals{context, SIGTERM, SIGINT};
};

StopSignal::StopSignal() : state_(std::make_unique<State>()) {
  state_->signals.async_wait([](const asio::error_code&, int) {});
}

StopSignal::~StopSignal() = default;

void StopSignal::wait() { state_->context.run(); }

void StopSignal::raise() { state_->context.stop(); }

}  // namespace orrery::server
