#include "port/port_thread.hpp"

#include <pthread.h>
#include <unistd.h>

#include "base/log.hpp"
#include "port/connection.hpp"

namespace orrery::server {

PortThread::PortThread() : thread_([this] { run(); }) {
  pthread_setname_np(thread_.native_handle(), "orrery-players");
}

// NOLINTNEXTLINE(bugprone-exception-escape): a thread that cannot be stopped must end the process.
PortThread::~PortThread() {
  stop(Time::clock::now());
  thread_.join();
}

void PortThread::stop(Time deadline) {
  inbox_->post([this, deadline] {
    if (std::exchange(stopping_, true)) return;
    for (const auto& connection : connections_) connection->stop(deadline);
    if (connections_.empty()) context_.stop();
  });
}

void PortThread::add(std::shared_ptr<Connection> connection) {
  connections_.insert(std::move(connection));
}

void PortThread::remove(const std::shared_ptr<Connection>& connection) {
  connections_.erase(connection);
  if (stopping_ && connections_.empty()) context_.stop();
}

void PortThread::run() {
  // On Linux a nice value is per thread.
  std::ignore = nice(5);
  schedule_check();
  run_handlers();
  // What is left in the queue holds connections, which must not outlive their port.
  inbox_->close();
  timer_.cancel();
  context_.restart();
  run_handlers();
}

void PortThread::run_handlers() {
  while (!context_.stopped()) {
    try {
      context_.run();
    } catch (const std::exception& error) {
      // The connection whose handler was lost ends at its next deadline.
      log::write(log::Level::error, "a player's connection failed", {{"error", error.what()}});
    }
  }
}

void PortThread::schedule_check() {
  timer_.expires_after(std::chrono::milliseconds(250));
  timer_.async_wait([this](const boost::system::error_code&) {
    if (stopping_ && connections_.empty()) return;
    schedule_check();
    const Time now = Time::clock::now();
    for (const auto& connection : connections_) connection->check(now);
  });
}

}  // namespace orrery::server
