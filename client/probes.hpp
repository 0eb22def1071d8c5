#pragma once

#include <grpcpp/completion_queue.h>

#include <map>
#include <optional>

#include "client/members.hpp"
#include "grpc/health/v1/health.pb.h"

namespace orrery::client {

/// Keeps asking every member's health service whether it leads. That service answers however busy
/// the world is, so it tells a frozen member from a slow call.
class Probes {
 public:
  /// The least time between two probes of a member.
  static constexpr std::chrono::milliseconds interval{20};

  enum class Answer { none_yet, unreachable, does_not_lead, leads };

  explicit Probes(const Members& members) : members_(members) {}
  ~Probes();

  /// Sends the probes that are due, and waits for an answer, for `interval` at most.
  void poll();
  /// Returns the member's latest answer.
  [[nodiscard]] Answer answer(const ConnectionPtr& member) const;
  /// Makes the answer `none_yet` until the next arrives.
  void forget(const ConnectionPtr& member);
  /// Says, for each member that does not answer, why not.
  [[nodiscard]] std::string failures() const;

 private:
  struct Probe {
    std::optional<grpc::ClientContext> context;
    /// It is null unless a probe is in flight.
    Connection::PendingCall call;
    grpc::health::v1::HealthCheckResponse response;
    grpc::Status status;
    Answer answer = Answer::none_yet;
    /// Why the latest probe to end had no answer, or an empty string.
    std::string failure = "it does not answer";
    Deadline due;
  };

  void send(const Connection& member, Probe& probe);
  static void receive(Probe& probe);

  const Members& members_;
  grpc::CompletionQueue queue_;
  std::map<ConnectionPtr, Probe> probes_;
};

}  // namespace orrery::client
