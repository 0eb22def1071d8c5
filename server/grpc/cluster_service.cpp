#include "grpc/cluster_service.hpp"

#include <mutex>
#include <unordered_map>

#include "grpc/call_link.hpp"
#include "grpc/request_parser.hpp"

namespace orrery::server {
namespace {

/// The open links, by their calls, since a route is handed each request on its own.
class StandbyLinks : public std::enable_shared_from_this<StandbyLinks> {
 public:
  void receive(ClusterControl& cluster, const CallPtr& call, std::string message) {
    std::unique_lock lock(mutex_);
    const auto [entry, is_new] = links_.try_emplace(call.get());
    if (is_new) entry->second = std::make_shared<CallLink>(call);
    const std::shared_ptr<CallLink> link = entry->second;
    lock.unlock();
    if (is_new) {
      call->when_ended([self = shared_from_this(), key = call.get()] { self->remove(key); });
      link->listen(cluster.accept(link));
    }
    link->receive(std::move(message));
  }

 private:
  void remove(const Call* call) {
    std::unique_lock lock(mutex_);
    const auto entry = links_.extract(call);
    lock.unlock();
    entry.mapped()->close({Code::unavailable, "the standby's call has ended"});
  }

  std::mutex mutex_;
  std::unordered_map<const Call*, std::shared_ptr<CallLink>> links_;
};

/// These requests are parsed on a thread of gRPC's, so they must be small.
template <class Request>
Request parse_cluster_request(const std::string& bytes) {
  constexpr std::size_t max_request_bytes = 1024;
  require_at_most(bytes.size(), max_request_bytes, "the request's size in bytes");
  Request request;
  parse_request(bytes, request, {});
  return request;
}

void get_cluster(ClusterControl& cluster, const CallPtr& call, const std::string& bytes) {
  parse_cluster_request<v1::GetClusterRequest>(bytes);
  cluster.describe([call](const v1::GetClusterResponse& response) {
    call->reply(response.SerializeAsString(), {});
  });
}

void switch_over(ClusterControl& cluster, const CallPtr& call, const std::string& bytes) {
  const auto request = parse_cluster_request<v1::SwitchoverRequest>(bytes);
  if (!call->begin()) return;
  cluster.switchover(
      request.to(), [call](const Status& status, const v1::SwitchoverResponse& response) {
        status.ok() ? call->reply(response.SerializeAsString(), {}) : call->finish(status);
      });
}

}  // namespace

std::vector<Route> cluster_routes(std::function<ClusterControl*()> cluster) {
  const auto route = [&](const char* service, const char* method, CallType type, auto handle) {
    const auto serve = [cluster, handle](const CallPtr& call, std::string bytes) {
      ClusterControl* const control = cluster();
      if (control == nullptr) {
        return call->finish(
            {Code::failed_precondition, "this daemon runs alone: it has no --cluster"});
      }
      try {
        handle(*control, call, std::move(bytes));
      } catch (const std::exception&) {
        call->finish(current_status());
      }
    };
    return Route{service, method, method, type, [] { return Status(); }, serve};
  };
  return {route("orrery.v1.ClusterService", "GetCluster", CallType::unary, get_cluster),
          route("orrery.v1.ClusterService", "Switchover", CallType::unary, switch_over),
          route("orrery.v1.ReplicationService", "Follow", CallType::bidirectional,
                std::bind_front(&StandbyLinks::receive, std::make_shared<StandbyLinks>()))};
}

}  // namespace orrery::server
