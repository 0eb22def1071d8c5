#include "cli/terminal/interrupt_handler.hpp"

#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include <array>
#include <csignal>

namespace orrery::cli {
namespace {

// This descriptor is never closed, because a signal handler may write to it at any time.
const int wakeup_fd = eventfd(0, EFD_CLOEXEC);

void wake_listener(int /*signal*/) { eventfd_write(wakeup_fd, 1); }

void handle_signals(void (*handler)(int)) {
  struct sigaction action{};
  action.sa_handler = handler;
  action.sa_flags = static_cast<int>(SA_RESTART | SA_RESETHAND);
  for (const int signal : {SIGINT, SIGTERM}) sigaction(signal, &action, nullptr);
}

void wait_for_interruption(bool read_keys) {
  // Standard output is polled for no events, so it wakes the poll only when its reader has gone.
  std::array<pollfd, 3> sources{
      {{wakeup_fd, POLLIN}, {STDOUT_FILENO, 0}, {read_keys ? STDIN_FILENO : -1, POLLIN}}};
  while (true) {
    if (poll(sources.data(), sources.size(), -1) < 0) continue;
    if (sources[0].revents != 0 || sources[1].revents != 0) return;
    if (char key = 0; read(STDIN_FILENO, &key, 1) != 1 || key == 'q') return;
  }
}

}  // namespace

InterruptHandler::InterruptHandler(std::function<void()> stop, bool read_keys)
    : listener_([this, stop = std::move(stop), read_keys] {
        wait_for_interruption(read_keys);
        if (!finished_.exchange(true)) stop();
      }) {
  handle_signals(wake_listener);
}

InterruptHandler::~InterruptHandler() {
  finished_ = true;
  handle_signals(SIG_DFL);
  wake_listener(0);
  listener_.join();
}

}  // namespace orrery::cli
