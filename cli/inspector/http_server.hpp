#pragma once

#include <cstdint>
#include <memory>
#include <string>

namespace httplib {
class Server;
}

namespace orrery::cli::inspector {

class Api;

/// Serves the page's files by GET and the API by POST, on 127.0.0.1.
class HttpServer {
 public:
  /// Binds the port, or throws. API calls must present `key`, unless it is empty.
  HttpServer(Api& api, std::uint16_t port, std::string key);
  ~HttpServer();

  [[nodiscard]] std::string url() const;
  /// Blocks until `stop` is called and the requests in progress have ended. Returns false if the
  /// server failed.
  bool serve();
  void stop();

 private:
  void route(Api& api);
  void bind();

  std::unique_ptr<httplib::Server> server_;
  std::uint16_t port_;
  std::string key_;
  bool stopped_ = false;
};

}  // namespace orrery::cli::inspector
