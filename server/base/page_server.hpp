#pragma once

#include <functional>
#include <string>

struct MHD_Daemon;

namespace orrery::server {

/// Serves one page over HTTP, to one request on each connection, on a thread of its own. That
/// thread never waits for a client, so a silent one delays no other.
class PageServer {
 public:
  struct Page {
    std::string path;
    std::string media_type;
    std::function<std::string()> render;
  };

  explicit PageServer(Page page);
  /// Waits for a `render` in progress, and closes every connection.
  PageServer(const PageServer&) = delete;
  PageServer& operator=(const PageServer&) = delete;
  ~PageServer();

  /// Takes ownership of a connected socket. Any thread may call it.
  void serve(int socket);

 private:
  Page page_;
  MHD_Daemon* daemon_;
};

}  // namespace orrery::server
