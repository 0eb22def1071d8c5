#include "grpc/cluster_service.hpp"

#include "grpc/link_server.hpp"
#include "grpc/request_parser.hpp"

namespace orrery::server {
namespace {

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
  const auto follow = [serve = serve_links([cluster](auto link) {
                         return cluster()->accept(std::move(link));
                       })](ClusterControl& /*cluster*/, const CallPtr& call, std::string bytes) {
    serve(call, std::move(bytes));
  };
  return {route("orrery.v1.ClusterService", "GetCluster", CallType::unary, get_cluster),
          route("orrery.v1.ClusterService", "Switchover", CallType::unary, switch_over),
          route("orrery.v1.ReplicationService", "Follow", CallType::bidirectional, follow)};
}

}  // namespace orrery::server
