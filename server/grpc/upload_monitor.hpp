// gRPC buffers a whole request, of up to 4 GiB, before it looks at its size, and its own memory
// quota would make room by cutting off other clients' streams. So requests that are slow to arrive
// are measured from outside, by what the kernel has received on their connections.
#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "base/limits.hpp"
#include "base/status.hpp"

namespace orrery::server {

/// Estimates how much has come of requests that are still on their way. For one thread.
class UploadMonitor {
 public:
  enum class Awaits {
    first,      ///< Its first request.
    anonymous,  ///< The same, of a method that is open to all, and whose requests are tiny.
    another,    ///< A stream's next request, which may never come.
  };

  struct Waiter {
    /// As gRPC spells it: "ipv4:127.0.0.1:50000".
    std::string peer;
    Awaits awaits;
  };
  /// By the call's number, which rises.
  using Waiting = std::map<std::uint64_t, Waiter>;

  explicit UploadMonitor(const Limits& limits) : limits_(limits) {}

  /// Is given, many times a second, the calls that wait for a request, and the bytes that all calls
  /// have accounted for since the last time. Returns those to refuse.
  std::map<std::uint64_t, Status> sample(const Waiting& waiting, std::uint64_t accounted);

 private:
  struct Connection {
    int socket = -1;
    std::uint64_t received = 0;
    /// Since the last sample.
    std::uint64_t news = 0;
    std::uint64_t calls = 0;
    /// Those that lack their first request.
    std::uint64_t beginners = 0;
  };

  void measure(const Waiting& waiting);
  std::uint64_t estimate(std::uint64_t call, const Waiter& waiter, std::uint64_t accounted);

  Limits limits_;
  std::map<std::string, Connection> connections_;
  std::map<std::uint64_t, std::uint64_t> bytes_by_call_;
};

}  // namespace orrery::server
