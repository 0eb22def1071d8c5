#include "cli/inspector/inspector.hpp"

#include <semaphore.h>

#include <csignal>
#include <cstdlib>
#include <future>
#include <iostream>

#include "cli/inspector/api.hpp"
#include "cli/inspector/http_server.hpp"
#include "cli/inspector/request_filter.hpp"

namespace orrery::cli {
namespace {

/// Catches SIGINT and SIGTERM for as long as it exists. It uses handlers, because a signal mask
/// would not apply to the threads that are already running.
class StopSignal {
 public:
  StopSignal() {
    sem_init(&raised, 0, 0);
    on_interrupt_ = std::signal(SIGINT, &raise);
    on_terminate_ = std::signal(SIGTERM, &raise);
  }
  StopSignal(const StopSignal&) = delete;
  ~StopSignal() {
    std::signal(SIGINT, on_interrupt_);
    std::signal(SIGTERM, on_terminate_);
  }

  static void raise(int /*signal*/ = 0) { sem_post(&raised); }
  static void wait() {
    while (sem_wait(&raised) != 0) {
    }
  }

 private:
  static inline sem_t raised;
  void (*on_interrupt_)(int);
  void (*on_terminate_)(int);
};

}  // namespace

void serve_inspector(const client::Endpoint& endpoint, std::uint16_t port) {
  const StopSignal stop_signal;
  inspector::Api api(endpoint);
  const bool holds_credentials = !endpoint.token_file.empty() || !endpoint.tls_cert.empty();
  inspector::HttpServer server(api, port, holds_credentials ? inspector::random_key() : "");
  std::cout << server.url() << '\n' << std::flush;

  std::future<bool> served = std::async(std::launch::async, [&] {
    const bool stopped = server.serve();
    StopSignal::raise();
    return stopped;
  });
  StopSignal::wait();

  // The stop is repeated, because a server that has not yet begun serving ignores it.
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::milliseconds(1500);
  do {
    server.stop();
    // A call to a frozen daemon or a half-sent request cannot be cancelled. There is no state to
    // save, so the process exits at the deadline.
    if (std::chrono::steady_clock::now() > deadline) std::_Exit(EXIT_SUCCESS);
  } while (served.wait_for(std::chrono::milliseconds(10)) != std::future_status::ready);
  if (!served.get()) throw std::runtime_error("the inspector can accept no more connections");
}

}  // namespace orrery::cli
