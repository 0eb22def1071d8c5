#pragma once

#include <grpcpp/support/status_code_enum.h>

#include <chrono>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>

#include "client/endpoint.hpp"
#include "orrery/v1/cluster.pb.h"
#include "orrery/v1/control.pb.h"
#include "orrery/v1/players.pb.h"
#include "orrery/v1/world.pb.h"
#include "orrery/v1/worlds.pb.h"

namespace orrery::client {

/// Returns gRPC's name for a status code, such as "NOT_FOUND".
std::string status_code_name(grpc::StatusCode code);

/// Reports a call that ended with a status other than OK.
class CallError : public std::runtime_error {
 public:
  CallError(grpc::StatusCode code, const std::string& message)
      : std::runtime_error(status_code_name(code) + ": " + message), code_(code) {}

  [[nodiscard]] grpc::StatusCode code() const { return code_; }

 private:
  grpc::StatusCode code_;
};

/// Reads the responses of one streaming call. Destroying the stream cancels the call.
template <class Response>
class Stream {
 public:
  virtual ~Stream() = default;

  /// Waits for the next response and parses it into `response`, whose memory is reused. Returns
  /// false once the call has ended with OK or after `cancel`. Any other ending throws CallError.
  virtual bool read(Response& response) = 0;
  std::optional<Response> next() {
    Response response;
    return read(response) ? std::optional(std::move(response)) : std::nullopt;
  }
  /// Ends the call, so that `read` returns false. Any thread may call this.
  virtual void cancel() = 0;
};

template <class Response>
using StreamPtr = std::unique_ptr<Stream<Response>>;

/// Sends the requests of a Watch call and reads its responses. One thread may send while another
/// reads.
class WatchStream : public Stream<v1::WatchResponse> {
 public:
  /// Does nothing once the call has ended; the next `read` reports why it ended.
  virtual void send(const v1::WatchRequest& request) = 0;
  /// Tells the daemon that no more requests will follow.
  virtual void close() = 0;
};

/// Makes blocking calls to a daemon, over its own connection and with gRPC's default limits. It is
/// safe to share between threads, and it spares the files that use it from compiling gRPC's
/// headers. A failed call throws CallError.
///
/// A client that has several targets, or has been sent to a leader, is in a cluster. Its writes go
/// to the leader, and its reads to the first member that answers, or to the leader once it has
/// written. It leaves a member that is dead or frozen, and tries until the call's timeout, but it
/// repeats a write that may have been applied only if that has a request id. A stream stays on its
/// member, and ends with UNAVAILABLE if that is lost.
class Client {
 public:
  static constexpr std::chrono::hours no_timeout{24 * 365 * 100};

  /// Every call, and every stream as a whole, must end within `timeout`. Throws
  /// `std::invalid_argument` if the endpoint's files cannot be used.
  Client(const Endpoint& endpoint, std::chrono::milliseconds timeout);
  /// Connects without TLS and without a token.
  Client(const std::string& target, std::chrono::milliseconds timeout)
      : Client(Endpoint{.target = target}, timeout) {}
  Client(Client&&) noexcept;
  ~Client();

  /// Returns a client that shares this one's connections, and so goes to the same member.
  [[nodiscard]] Client with_timeout(std::chrono::milliseconds timeout) const;
  /// Returns a client for an address that a daemon named. Throws `std::invalid_argument` if a
  /// redirect to it would be refused.
  [[nodiscard]] Client redirected(const std::string& address,
                                  std::chrono::milliseconds timeout) const;

  v1::DescribeResponse call(const v1::DescribeRequest& request) const;
  v1::SpawnResponse call(const v1::SpawnRequest& request) const;
  v1::DespawnResponse call(const v1::DespawnRequest& request) const;
  v1::UpdateResponse call(const v1::UpdateRequest& request) const;
  v1::GetResponse call(const v1::GetRequest& request) const;
  v1::EmitResponse call(const v1::EmitRequest& request) const;
  StreamPtr<v1::QueryResponse> call(const v1::QueryRequest& request) const;
  StreamPtr<v1::ObserveResponse> call(const v1::ObserveRequest& request) const;
  /// Opens the stream with its first request.
  std::unique_ptr<WatchStream> call(const v1::WatchRequest& request) const;

  v1::GetStatusResponse call(const v1::GetStatusRequest& request) const;
  v1::PauseResponse call(const v1::PauseRequest& request) const;
  v1::ResumeResponse call(const v1::ResumeRequest& request) const;
  v1::StepResponse call(const v1::StepRequest& request) const;
  v1::DefineTypeResponse call(const v1::DefineTypeRequest& request) const;
  v1::GetScheduleResponse call(const v1::GetScheduleRequest& request) const;
  v1::SetSystemEnabledResponse call(const v1::SetSystemEnabledRequest& request) const;
  v1::AllowInputResponse call(const v1::AllowInputRequest& request) const;
  v1::ListTimersResponse call(const v1::ListTimersRequest& request) const;
  v1::CancelTimerResponse call(const v1::CancelTimerRequest& request) const;
  v1::GetTraceResponse call(const v1::GetTraceRequest& request) const;
  v1::HashResponse call(const v1::HashRequest& request) const;
  v1::SnapshotResponse call(const v1::SnapshotRequest& request) const;
  v1::ReloadPluginResponse call(const v1::ReloadPluginRequest& request) const;
  v1::ListAssetsResponse call(const v1::ListAssetsRequest& request) const;
  v1::GetAssetResponse call(const v1::GetAssetRequest& request) const;
  v1::PushAssetResponse call(const v1::PushAssetRequest& request) const;
  StreamPtr<v1::WatchTicksResponse> call(const v1::WatchTicksRequest& request) const;

  v1::ListSessionsResponse call(const v1::ListSessionsRequest& request) const;
  v1::KickPlayerResponse call(const v1::KickPlayerRequest& request) const;
  v1::GetPlayerSchemaResponse call(const v1::GetPlayerSchemaRequest& request) const;

  v1::GetClusterResponse call(const v1::GetClusterRequest& request) const;
  v1::SwitchoverResponse call(const v1::SwitchoverRequest& request) const;

  v1::ListWorldsResponse call(const v1::ListWorldsRequest& request) const;
  v1::ResolveWorldResponse call(const v1::ResolveWorldRequest& request) const;

  /// Returns whether the health service answers SERVING. The service "" reports readiness.
  [[nodiscard]] bool serving(const std::string& service = "") const;

 private:
  struct Calls;
  explicit Client(Calls calls);

  std::unique_ptr<const Calls> calls_;
};

}  // namespace orrery::client
