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

  Reactor* open(const Route& route, grpc::CallbackServerContext& context) {
    const auto start = std::chrono::steady_clock::now();
    const Credentials credentials = access_.credentials_of(authorization_of(context));
    Quota& quota = quota_for(route);
    // The lock covers the admission, so that `review` cannot miss a token that was just revoked.
    const std::lock_guard lock(mutex_);
    const Status admission = admit(route, credentials, quota);
    const bool admitted = admission.ok();
    Count* gauge =
        admitted && route.type != CallType::unary ? &metrics_.streams.with({route.label}) : nullptr;
    const std::uint64_t id = next_id_++;
    const auto reactor = std::make_shared<Reactor>(
        route, context, accounted_bytes_, [=, this, &route, &quota](Code code) {
          metrics_.rpc_duration.with({route.label, name_of(code)})
              .observe(std::chrono::steady_clock::now() - start);
          if (gauge != nullptr) --*gauge;
          const std::lock_guard closing(mutex_);
          if (admitted) --quota.used;
          calls_.erase(id);
        });
    if (gauge != nullptr) ++*gauge;
    if (admitted) ++quota.used;
    // Account for the headers, or for all that a client may send before it learns of a refusal.
    accounted_bytes_ += admitted ? call_bytes : 16 * mebibyte;
    // Until the reactor is returned, gRPC only notes what is asked of it, so the lock is safe.
    admitted ? reactor->read_request() : reactor->finish(admission);
    calls_.emplace(id, Entry{reactor, &route, credentials, &context});
    return reactor.get();
  }

  /// Ends the streams whose credentials are no longer accepted.
  void review() {
    for (const auto& [id, call] : all()) {
      if (call.route->type == CallType::unary) continue;
      const Status admission = access_.admit(*call.route, call.credentials);
      if (!admission.ok()) call.reactor->finish(admission);
    }
  }

  /// Ends the calls whose requests are growing too large. One thread calls it many times a second.
  void check_uploads() {
    UploadMonitor::Uploads waiting;
    std::map<std::uint64_t, std::shared_ptr<Reactor>> reactors;
    {
      const std::lock_guard lock(mutex_);
      for (const auto& [id, call] : calls_) {
        const std::optional<UploadMonitor::Stage> stage = upload_stage(call);
        if (!stage) continue;
        waiting[id] = {call.context->peer(), *stage};
        reactors[id] = call.reactor;
      }
    }
    for (const auto& [id, error] : uploads_.sample(waiting, accounted_bytes_.exchange(0))) {
      Reactor& reactor = *reactors.at(id);
      waiting.at(id).stage == UploadMonitor::Stage::next_request ? reactor.finish(error)
                                                                 : reactor.refuse_unread(error);
    }
  }

  void stop() {
    stopping_ = true;
    for (const auto& [id, call] : all()) call.reactor->interrupt();
  }

 private:
  struct Entry {
    std::shared_ptr<Reactor> reactor;
    const Route* route;
    Credentials credentials;
    /// Valid while the call is in `calls_`.
    const grpc::CallbackServerContext* context;
  };

  struct Quota {
    std::string_view error;
    std::uint64_t limit;
    std::uint64_t used = 0;
  };

  static std::string_view authorization_of(const grpc::CallbackServerContext& context) {
    const auto found = context.client_metadata().find("authorization");
    if (found == context.client_metadata().end()) return {};
    return {found->second.data(), found->second.size()};
  }

  static bool is_anonymous(const Route& route) {
    return required_role(route.service, route.method) == Role::anonymous;
  }

  static std::optional<UploadMonitor::Stage> upload_stage(const Entry& call) {
    using enum UploadMonitor::Stage;
    const bool listens =
        call.route->type == CallType::bidirectional || call.route->type == CallType::lockstep;
    if ((call.reactor->has_read() && !listens) || call.reactor->ended()) return std::nullopt;
    if (call.reactor->has_read()) return next_request;
    return is_anonymous(*call.route) ? anonymous : first_request;
  }

  /// Health, standbys and other worlds have their own quotas, so that they and the clients cannot
  /// crowd each other out.
  Quota& quota_for(const Route& route) {
    if (is_anonymous(route)) return health_;
    const std::optional<Role> role = required_role(route.service, route.method);
    if (role == Role::standby) return standbys_;
    if (role == Role::world) return worlds_;
    return route.type == CallType::unary ? unary_ : streams_;
  }

  [[nodiscard]] Status admit(const Route& route, const Credentials& credentials,
                             const Quota& quota) const {
    if (Status status = access_.admit(route, credentials); !status.ok()) return status;
    Status status = stopping_ ? Status{Code::unavailable, "the daemon is stopping"} : route.admit();
    if (!status.ok()) {
      if (route.type == CallType::unary) status.message += ". This call was not applied";
      return status;
    }
    if (quota.used < quota.limit) return {};
    return {Code::resource_exhausted, fmt::format("{} {}", quota.used, quota.error)};
  }

  std::unordered_map<std::uint64_t, Entry> all() {
    const std::lock_guard lock(mutex_);
    return calls_;
  }

  const AccessControl& access_;
  Metrics& metrics_;
  UploadMonitor uploads_;
  Count accounted_bytes_ = 0;
  std::atomic<bool> stopping_ = false;

  std::mutex mutex_;
  std::unordered_map<std::uint64_t, Entry> calls_;
  std::uint64_t next_id_ = 0;
  Quota unary_;
  Quota streams_;
  Quota health_{"health calls are open, which is the limit", 4096};
  Quota standbys_{"standbys' links are open, which is the limit", 256};
  Quota worlds_{"other worlds' links are open, which is the limit", 16'384};
};

}  // namespace orrery::server
