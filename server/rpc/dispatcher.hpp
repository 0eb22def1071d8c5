#pragma once

#include <functional>
#include <string>

#include "call/call.hpp"
#include "io/executor.hpp"
#include "loop/inbox.hpp"
#include "simulation/simulation.hpp"
#include "wire/decoding.hpp"

namespace orrery::server {

/// Takes a call through its three threads. The intake thread decodes it, the tick thread does what
/// needs the world, and the output thread encodes the answer. Each works in order of arrival.
class Dispatcher {
 public:
  /// A call's work on the tick thread. What it throws ends the call.
  using Job = std::function<void(const CallPtr&)>;
  /// Turns an encoded request into its job, or throws.
  using Decoder = std::function<Job(const std::string&, const Decoding&)>;

  /// Whether a response may still be refused for want of room. One to a write may not.
  enum class Room { required, assumed };

  Dispatcher(const Settings& settings, const Simulation& simulation, Executor& intake, Inbox& inbox,
             Executor& output, Metrics& metrics);

  /// `decoder` must outlive the call.
  void dispatch(const CallPtr& call, std::string request, const Decoder& decoder);

  /// Has the output thread reply with what `encode` gives, or fail with what it throws.
  void reply(const CallPtr& call, Room room, std::function<std::string()> encode);
  void fail(const CallPtr& call, Status status);

  [[nodiscard]] Budget& responses() { return responses_; }

 private:
  struct Pending;

  void decode(Pending& pending);
  void run(Pending& pending);

  const Settings& settings_;
  const Simulation& simulation_;
  Executor& intake_;
  Inbox& inbox_;
  Executor& output_;
  Budget requests_;
  Budget responses_;
};

}  // namespace orrery::server
