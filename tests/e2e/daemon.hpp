#pragma once

#include <functional>
#include <map>

#include "client/client.hpp"
#include "client/local_daemon.hpp"
#include "messages.hpp"
#include "programs.hpp"

namespace orrery::e2e {

/// Returns "OK", or the message of the CallError that `action` throws, such as "NOT_FOUND: ...".
std::string status_of(const std::function<void()>& action);

/// Returns the command for an orreryd on ports that the system chooses.
Arguments on_free_ports();

/// Runs a daemon that must refuse to start, and returns the one line that it prints.
std::string startup_error(const Arguments& flags, const Arguments& environment = {});

/// Returns true, and reports the test as skipped, if grpcurl is not installed.
bool lacks_grpcurl();

/// Runs the real orreryd, and fails the test unless the daemon later exits cleanly. That also
/// catches a sanitizer's report in the daemon.
class CheckedDaemon : public client::LocalDaemon {
 public:
  CheckedDaemon(const Arguments& flags, const Arguments& environment);
  ~CheckedDaemon();

  /// Ends the daemon with SIGKILL.
  void kill();

 private:
  bool killed_ = false;
};

/// Runs a daemon and holds a client of it. The client disconnects first, because the daemon's
/// shutdown would otherwise wait 2 s for it.
class Daemon : public CheckedDaemon {
 public:
  explicit Daemon(const Arguments& flags, const Arguments& environment = {})
      : CheckedDaemon(flags, environment) {}

  template <class Request, class... Values>
  auto call(const std::string& json = "{}", const Values&... values) const {
    return client.call(parse<Request>(json, values...));
  }

  /// Sends a request that should fail, and returns its status. Also checks that the world, which
  /// must be paused, did not change.
  template <class Request, class... Values>
  std::string failure_status(const std::string& json, const Values&... values) const {
    return failure_status(parse<Request>(json, values...));
  }
  template <std::derived_from<Message> Request>
  std::string failure_status(const Request& request) const {
    return failure_status_of([&] {
      auto response = client.call(request);
      if constexpr (requires { response->next(); }) response->next();
    });
  }

  template <class... Values>
  std::uint64_t spawn(const std::string& json = "{}", const Values&... values) const {
    return call<SpawnRequest>(json, values...).entities().at(0);
  }

  /// Returns a Query's rows, formatted by `rows_of` and sorted.
  template <class... Values>
  Lines query(const std::string& json, const Values&... values) const {
    return sorted_rows(parse<QueryRequest>(json, values...));
  }
  /// Returns the entities that a selector matches, sorted.
  template <class... Values>
  Ids select(const std::string& selector, const Values&... values) const {
    return sorted_ids(parse<Selector>(selector, values...));
  }

  Entity get(std::uint64_t entity) const;
  google::protobuf::Struct component(std::uint64_t entity, const std::string& type) const;
  google::protobuf::Struct resource(const std::string& type) const;
  GetStatusResponse status() const { return call<GetStatusRequest>(); }
  Stamp step(int ticks = 1) const { return call<StepRequest>("{ticks: $0}", ticks).stamp(); }
  std::uint64_t hash() const { return call<HashRequest>().hash(); }

  /// These return the metrics page, and its samples keyed by name and labels, such as
  /// `orrery_streams{method="Observe"}`.
  std::string scrape() const;
  std::map<std::string, double> metrics() const;

  /// Returns a client with its own connection.
  client::Client connect() const { return {address(), test_timeout}; }
  const client::Client client = connect();

 private:
  std::string failure_status_of(const std::function<void()>& action) const;
  Lines sorted_rows(const QueryRequest& request) const;
  Ids sorted_ids(const Selector& selector) const;
};

/// Runs a paused, empty world that has no plugin, and has one type of each kind that clients can
/// define.
class Sandbox : public Daemon {
 public:
  explicit Sandbox(const Arguments& environment = {});
};

/// Reads an Observe stream, which is live by the time the constructor returns.
class Subscription {
 public:
  template <class... Values>
  Subscription(const Daemon& daemon, const std::string& json, const Values&... values)
      : client_(daemon.connect()), stream_(client_.call(parse<ObserveRequest>(json, values...))) {
    read();
  }

  /// Reads until the stream has reached `stamp`, and returns the notifications since the previous
  /// call, formatted by `rows_of`.
  Lines until(const Stamp& stamp);
  const ObserveResponse& read();
  [[nodiscard]] const ObserveResponse& latest() const { return latest_; }

 private:
  client::Client client_;
  client::StreamPtr<ObserveResponse> stream_;
  ObserveResponse latest_;
  Lines rows_;
};

}  // namespace orrery::e2e
