#pragma once

#include <functional>

#include "base/executor.hpp"
#include "cluster/coordinator.hpp"
#include "http/http_client.hpp"

namespace orrery::server {

/// Runs a coordinator's blocking calls in order, on a thread with an HTTP client of its own. The
/// destructor cancels the call in progress, so declare it after whatever the calls use.
class HttpThread {
 public:
  /// It fails by throwing.
  using Call = std::function<Coordinator::Stored(HttpClient&)>;

  HttpThread(const char* name, HttpTlsFiles files) : client_(std::move(files)), thread_(name) {}
  ~HttpThread() { client_.cancel(); }

  void post(Call call, Coordinator::Done done) {
    thread_.post([this, call = std::move(call), done = std::move(done)] {
      Status status;
      Coordinator::Stored stored;
      try {
        stored = call(client_);
      } catch (const StatusError& error) {
        status = error.status();
      } catch (const std::exception& error) {
        status = {Code::unavailable, error.what()};
      }
      if (!client_.cancelled()) done(status, stored);
    });
  }

 private:
  HttpClient client_;
  Executor thread_;
};

/// Ends a compare-and-set that met another version. ABORTED promises that the write did not land,
/// but after a second send the other version may be the work of the first.
[[noreturn]] inline void throw_version_conflict(int sends) {
  if (sends <= 1) throw StatusError(Code::aborted, "the cluster's record has changed");
  throw StatusError(Code::unavailable,
                    "the cluster's record has changed, perhaps by a write whose answer was lost");
}

}  // namespace orrery::server
