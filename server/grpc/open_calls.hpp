#pragma once

#include <fmt/core.h>
#include <grpcpp/server_context.h>

#include <unordered_map>

#include "grpc/access_control.hpp"
#include "grpc/reactor.hpp"
#include "grpc/upload_monitor.hpp"

namespace orrery::server {

/// Admits calls, owns their reactors while they last, and measures them.
class OpenCalls {
 public:
  OpenCalls(const Limits& limits, const AccessControl& access, Metrics& metrics)
      : access_(access),
        metrics_(metrics),
        uploads_(limits),
        unary_{"calls are in progress, which is the limit (limits.calls)", limits.calls},
        streams_{"streams are open, which is the limit (limits.streams)", limits.streams} {}

  Reactor* open(const Route& route, const grpc::CallbackServerContext& context) {
    const auto start = std::chrono::steady_clock::now();
    const Credentials credentials = access_.credentials_of(authorization_of(context));
    Allowance& allowance = allowance_for(route);
    // Held from the guard's answer on, so that `review` cannot miss a token that has just gone.
    const std::lock_guard lock(mutex_);
    const Status admission = admit(route, credentials, allowance);
    const bool admitted = admission.ok();
    Count* gauge =
        admitted && route.type != CallType::unary ? &metrics_.streams.with({route.label}) : nullptr;
    const std::uint64_t id = next_id_++;
    const auto reactor = std::make_shared<Reactor>(
        route, accounted_bytes_, [=, this, &route, &allowance](Code code) {
          metrics_.rpc_duration.with({route.label, std::string(name_of(code))})
              .observe(std::chrono::steady_clock::now() - start);
          if (gauge != nullptr) --*gauge;
          const std::lock_guard closing(mutex_);
          if (admitted) --allowance.used;
          calls_.erase(id);
        });
    if (gauge != nullptr) ++*gauge;
    if (admitted) ++allowance.used;
    // Its headers; or all that a client may send before it learns that it was refused.
    accounted_bytes_ += admitted ? call_bytes : 16 * mebibyte;
    // Until the reactor is returned, gRPC only notes what is asked of it, so the lock is safe.
    admitted ? reactor->read_request() : reactor->finish(admission);
    calls_.emplace(id, Open{reactor, &route, credentials, &context});
    return reactor.get();
  }

  /// Ends the streams that the guard would no longer admit.
  void review() {
    for (const auto& [id, call] : all()) {
      if (call.route->type == CallType::unary) continue;
      const Status admission = access_.admit(*call.route, call.credentials);
      if (!admission.ok()) call.reactor->finish(admission);
    }
  }

  /// Ends the calls whose requests are turning out too large. From one thread, many times a second.
  void check_uploads() {
    UploadMonitor::Waiting waiting;
    std::map<std::uint64_t, std::shared_ptr<Reactor>> reactors;
    {
      const std::lock_guard lock(mutex_);
      for (const auto& [id, call] : calls_) {
        const std::optional<UploadMonitor::Awaits> awaits = awaited_by(call);
        if (!awaits) continue;
        waiting[id] = {call.context->peer(), *awaits};
        reactors[id] = call.reactor;
      }
    }
    for (const auto& [id, refusal] : uploads_.sample(waiting, accounted_bytes_.exchange(0))) {
      Reactor& reactor = *reactors.at(id);
      waiting.at(id).awaits == UploadMonitor::Awaits::another ? reactor.finish(refusal)
                                                              : reactor.refuse_unread(refusal);
    }
  }

  void stop() {
    stopping_ = true;
    for (const auto& [id, call] : all()) call.reactor->finish(stopping());
  }

 private:
  struct Open {
    std::shared_ptr<Reactor> reactor;
    const Route* route;
    Credentials credentials;
    /// Valid while the call is in `calls_`.
    const grpc::CallbackServerContext* context;
  };

  struct Allowance {
    std::string_view refusal;
    std::uint64_t limit;
    std::uint64_t used = 0;
  };

  static std::string_view authorization_of(const grpc::CallbackServerContext& context) {
    const auto found = context.client_metadata().find("authorization");
    if (found == context.client_metadata().end()) return {};
    return {found->second.data(), found->second.size()};
  }

  static Status stopping() { return {Code::unavailable, "the daemon is stopping"}; }

  static bool is_open(const Route& route) {
    return required_role(route.service, route.method) == Role::anonymous;
  }

  static std::optional<UploadMonitor::Awaits> awaited_by(const Open& call) {
    using enum UploadMonitor::Awaits;
    const bool listens =
        call.route->type == CallType::bidirectional || call.route->type == CallType::lockstep;
    if ((call.reactor->has_read() && !listens) || call.reactor->ended()) return std::nullopt;
    if (call.reactor->has_read()) return another;
    return is_open(*call.route) ? anonymous : first;
  }

  /// Health has its own, so that strangers cannot crowd out clients, nor a flood the probes.
  Allowance& allowance_for(const Route& route) {
    if (is_open(route)) return health_;
    return route.type == CallType::unary ? unary_ : streams_;
  }

  [[nodiscard]] Status admit(const Route& route, const Credentials& credentials,
                             const Allowance& allowance) const {
    if (Status status = access_.admit(route, credentials); !status.ok()) return status;
    if (stopping_) return stopping();
    if (Status status = route.admit(); !status.ok()) return status;
    if (allowance.used < allowance.limit) return {};
    return {Code::resource_exhausted, fmt::format("{} {}", allowance.used, allowance.refusal)};
  }

  std::unordered_map<std::uint64_t, Open> all() {
    const std::lock_guard lock(mutex_);
    return calls_;
  }

  const AccessControl& access_;
  Metrics& metrics_;
  UploadMonitor uploads_;
  Count accounted_bytes_ = 0;
  std::atomic<bool> stopping_ = false;

  std::mutex mutex_;
  std::unordered_map<std::uint64_t, Open> calls_;
  std::uint64_t next_id_ = 0;
  Allowance unary_;
  Allowance streams_;
  Allowance health_{"health calls are open, which is the limit", 4096};
};

}  // namespace orrery::server
