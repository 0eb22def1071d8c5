#pragma once

#include "agones/game_server.hpp"
#include "http/http_client.hpp"

namespace orrery::server {

/// The REST API of Agones's sidecar. Each call blocks, and throws `std::runtime_error` if it fails.
class Sidecar {
 public:
  explicit Sidecar(std::uint16_t port) : port_(port) {}

  [[nodiscard]] GameServer game_server();
  void ready() { call("POST", "/ready", "{}"); }
  void health() { call("POST", "/health", "{}"); }
  void shutdown() { call("POST", "/shutdown", "{}"); }
  void set_counter(const std::string& name, std::int64_t count);

  /// Makes the call in progress, and all later ones, fail at once. Any thread may call it.
  void cancel() { client_.cancel(); }
  [[nodiscard]] bool cancelled() const { return client_.cancelled(); }

 private:
  nlohmann::json call(const char* method, const std::string& path, std::string body);

  std::uint16_t port_;
  HttpClient client_{HttpTlsFiles{}};
};

}  // namespace orrery::server
