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

/// Estimates the bytes received so far of requests that are still arriving. It is not thread-safe.
class UploadMonitor {
 public:
  enum class Stage {
    first_request,  ///< The call waits for its first request.
    anonymous,      ///< As above, for an anonymous method, whose requests are tiny.
    next_request,   ///< A stream waits for its next request, which may never come.
  };

  struct Upload {
    /// The client's address as gRPC spells it: "ipv4:127.0.0.1:50000".
    std::string peer;
    Stage stage;
  };
  /// The calls that wait for a request, by call id, and so oldest first.
  using Uploads = std::map<std::uint64_t, Upload>;

  explicit UploadMonitor(const Limits& limits) : limits_(limits) {}

  /// Takes the waiting calls, and the bytes that all calls have accounted for since the last
  /// sample. Returns the calls to refuse. It must be called many times a second.
  std::map<std::uint64_t, Status> sample(const Uploads& waiting, std::uint64_t accounted);

 private:
  struct Connection {
    int socket = -1;
    std::uint64_t received = 0;
    /// The bytes received since the last sample.
    std::uint64_t new_bytes = 0;
    std::uint64_t calls = 0;
    /// The number of calls that still wait for their first request.
    std::uint64_t first_requests = 0;
  };

  void measure(const Uploads& waiting);
  std::uint64_t estimate(std::uint64_t call, const Upload& upload, std::uint64_t accounted);

  Limits limits_;
  std::map<std::string, Connection> connections_;
  std::map<std::uint64_t, std::uint64_t> bytes_by_call_;
};

}  // namespace orrery::server
