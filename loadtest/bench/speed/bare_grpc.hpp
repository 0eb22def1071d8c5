#pragma once

#include <cstddef>
#include <memory>
#include <string>

namespace orrery::bench {

/// Serves prebuilt responses on loopback, to measure what gRPC alone costs. Query streams
/// `query_bytes` in messages of 1 MiB, and Spawn answers with `spawned` ids.
class BareServer {
 public:
  BareServer(std::size_t query_bytes, std::size_t spawned);
  BareServer(const BareServer&) = delete;
  BareServer& operator=(const BareServer&) = delete;
  ~BareServer();

  [[nodiscard]] std::string address() const;

 private:
  class Service;
  std::unique_ptr<Service> service_;
};

}  // namespace orrery::bench
