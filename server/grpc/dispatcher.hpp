#pragma once

#include <functional>
#include <string>

#include "base/call.hpp"
#include "base/executor.hpp"
#include "grpc/decode_context.hpp"
#include "node/node.hpp"
#include "views/stream_set.hpp"

namespace orrery::server {

class Responder;

/// Takes a call through its three threads. The intake thread decodes it, the tick thread does what
/// needs the world, and the output thread encodes the response. Each works in order of arrival.
class Dispatcher {
 public:
  /// A call's work on the tick thread. An exception from it ends the call.
  using Job = std::function<void(Node&, const Responder&)>;
  /// Turns an encoded request into its job, or throws.
  using Decoder = std::function<Job(const std::string&, const DecodeContext&)>;

  Dispatcher(const Settings& settings, Node& node, Executor& intake, Executor& output,
             StreamSet& streams);

  /// `decoder` must outlive the call.
  void dispatch(const CallPtr& call, std::string request, const Decoder& decoder);

 private:
  friend class Responder;
  struct Pending;

  void decode(Pending& pending);
  void run(Pending& pending);

  const Settings& settings_;
  Node& node_;
  Executor& intake_;
  Executor& output_;
  StreamSet& streams_;
  Budget requests_;
};

/// Answers one call, by way of the output thread. Any thread may use it.
class Responder {
 public:
  /// Whether a response may be refused for want of memory. That of an applied write may not.
  enum class Refusable { yes, no };

  Responder(Dispatcher& dispatcher, CallPtr call)
      : dispatcher_(dispatcher), call_(std::move(call)) {}

  /// Replies with what `encode` returns, or fails with what it throws.
  void reply(std::function<std::string()> encode, Refusable refusable = Refusable::yes) const;
  void stream(std::shared_ptr<StreamSource> source) const;
  void fail(Status status) const;

  [[nodiscard]] const CallPtr& call() const { return call_; }

 private:
  Dispatcher& dispatcher_;
  CallPtr call_;
};

}  // namespace orrery::server
