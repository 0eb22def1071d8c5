#pragma once

#include <functional>
#include <string>

#include "base/call.hpp"
#include "base/encoders.hpp"
#include "grpc/decode_context.hpp"
#include "node/node.hpp"
#include "views/stream_set.hpp"

namespace orrery::server {

class Responder;

/// Takes a call through its three threads. The intake thread decodes it, the tick thread does what
/// needs the world, and the output thread encodes the response. Each works in order of arrival.
/// Streams and large responses go to the encoders, so that no other reply waits for them.
class Dispatcher {
 public:
  /// A call's work on the tick thread. An exception from it ends the call.
  using Job = std::function<void(Node&, const Responder&)>;
  /// Turns an encoded request into its job, or throws.
  using Decoder = std::function<Job(const std::string&, const DecodeContext&)>;

  Dispatcher(const Settings& settings, Node& node, Executor& intake, Executor& output,
             Encoders& encoders, StreamSet& streams);

  /// `decoder` must outlive the call.
  void dispatch(const CallPtr& call, std::string request, const Decoder& decoder);

 private:
  friend class Responder;
  struct Pending;

  void decode(Pending& pending);
  void run(std::shared_ptr<Pending> pending);
  void run_job(const std::shared_ptr<Pending>& pending);

  const Settings& settings_;
  Node& node_;
  Executor& intake_;
  Executor& output_;
  Encoders& encoders_;
  StreamSet& streams_;
  Budget requests_;
};

/// Answers one call, by way of the output thread. Any thread may use it.
class Responder {
 public:
  /// Whether a response may be refused for want of memory. That of an applied write may not.
  enum class Refusable { yes, no };

  Responder(Dispatcher& dispatcher, const std::shared_ptr<Dispatcher::Pending>& pending);

  /// Replies with what `encode` returns, or fails with what it throws.
  void reply(std::function<std::string()> encode, Refusable refusable = Refusable::yes) const;
  /// As `reply`, for a response that is made from a copy of that size.
  void reply_from_copy(std::size_t bytes, std::function<std::string()> encode) const;
  void stream(std::shared_ptr<StreamSource> source) const;
  void fail(Status status) const;
  /// Returns a function for the tick thread, which runs the call's job again. Only the job may ask.
  [[nodiscard]] std::function<void()> rerun() const;

  [[nodiscard]] const CallPtr& call() const { return call_; }
  [[nodiscard]] Encoders& encoders() const { return dispatcher_.encoders_; }

 private:
  void reply_on(Executor& executor, std::function<std::string()> encode, Refusable refusable) const;

  Dispatcher& dispatcher_;
  std::weak_ptr<Dispatcher::Pending> pending_;
  CallPtr call_;
};

}  // namespace orrery::server
