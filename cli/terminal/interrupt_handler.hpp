#pragma once

#include <atomic>
#include <functional>
#include <thread>

#include "client/client.hpp"

namespace orrery::cli {

/// Calls `stop` on another thread, instead of ending the process, on Ctrl-C, SIGTERM or a closed
/// standard output. With `read_keys`, the key q does the same. A second signal still kills the
/// process.
class InterruptHandler {
 public:
  explicit InterruptHandler(std::function<void()> stop, bool read_keys = false);
  InterruptHandler(const InterruptHandler&) = delete;
  InterruptHandler& operator=(const InterruptHandler&) = delete;
  ~InterruptHandler();

 private:
  std::atomic<bool> finished_ = false;
  std::thread listener_;
};

/// Passes each response of an endless stream to `handle`, until `handle` returns false or the user
/// interrupts.
template <class Response, class Handler>
void read_until_interrupted(client::Stream<Response>& stream, const Handler& handle) {
  const InterruptHandler interrupt_handler([&stream] { stream.cancel(); });
  for (Response response; stream.read(response) && handle(response);) {
  }
}

}  // namespace orrery::cli
