#pragma once

#include <google/protobuf/text_format.h>
#include <grpc/health/v1/health.pb.h>
#include <orrery/v1/control.pb.h>
#include <orrery/v1/world.pb.h>

#include <stdexcept>

#include "daemon.hpp"
#include "fake_call.hpp"
#include "journal/local_disk.hpp"

namespace orrery::server {

/// Encodes a message that is given in protobuf's text format.
template <class Message>
std::string encoded(const std::string& text) {
  Message message;
  if (!google::protobuf::TextFormat::ParseFromString(text, &message))
    throw std::invalid_argument(text);
  return message.SerializeAsString();
}

/// Waits for the call's next message.
template <class Response>
Response next_from(FakeCall& call) {
  const std::optional<std::string> bytes = call.read();
  if (!bytes) throw std::runtime_error(call.status().message);
  Response response;
  if (!response.ParseFromString(*bytes)) throw std::runtime_error("the response is malformed");
  return response;
}

/// A paused daemon with one plugin, without sockets. Unlike a client over a network, a test knows
/// the order in which its calls arrive.
class RunningDaemon {
 public:
  explicit RunningDaemon(void (*build)(App&), const Limits& limits = {})
      : RunningDaemon({.entry = {.name = "game", .build = build}}, "", limits) {}
  /// `data_dir` is empty for a world in memory.
  RunningDaemon(const LoadedPlugin& plugin, const std::string& data_dir, const Limits& limits = {})
      : daemon({.workers = 1, .paused = true, .data_dir = data_dir, .limits = limits}, {plugin},
               metrics) {
    const auto health = send("Health.Watch");
    daemon.start(data_dir.empty() ? nullptr : open_folder_to_write(data_dir),
                 [health] { health->finish({Code::unavailable, "it failed"}); });
    using Health = grpc::health::v1::HealthCheckResponse;
    try {
      while (next_from<Health>(*health).status() != Health::SERVING) continue;
    } catch (const std::runtime_error&) {
      // This throws the cause of the failure.
      daemon.stop(std::chrono::minutes(1));
      throw;
    }
    health->finish({});
  }

  /// Does not wait for the answer.
  std::shared_ptr<FakeCall> send(const std::string& method, std::string request = {}) {
    const auto route = std::ranges::find(routes_, method, &Route::label);
    if (route == routes_.end()) throw std::invalid_argument("there is no method " + method);
    auto call = std::make_shared<FakeCall>();
    const Status admission = route->admit();
    admission.code == Code::ok ? route->serve(call, std::move(request)) : call->finish(admission);
    return call;
  }

  std::uint64_t hash() { return next_from<v1::HashResponse>(*send("Hash")).hash(); }

  Metrics metrics;
  Daemon daemon;

 private:
  std::vector<Route> routes_ = daemon.routes();
};

}  // namespace orrery::server
