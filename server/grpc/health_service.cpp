#include "grpc/health_service.hpp"

#include <fmt/core.h>
#include <grpc/health/v1/health.pb.h>

#include <orrery/host/quote.hpp>
#include "grpc/grpc_server.hpp"
#include "grpc/request_parser.hpp"

namespace orrery::server {
namespace {

using grpc::health::v1::HealthCheckRequest;
using grpc::health::v1::HealthCheckResponse;
using Serving = HealthCheckResponse::ServingStatus;

Serving health_of(const HealthChecks& checks, const std::string& service) {
  const bool readiness = service.empty() || service == "orrery.v1.WorldService" ||
                         service == "orrery.v1.ControlService" ||
                         service == "orrery.v1.PlayerService";
  bool serving = false;
  if (readiness) {
    serving = checks.ready();
  } else if (service == "liveness") {
    serving = checks.alive();
  } else if (service == "leader") {
    serving = checks.leads ? checks.leads() : checks.ready();
  } else {
    return HealthCheckResponse::SERVICE_UNKNOWN;
  }
  return serving ? HealthCheckResponse::SERVING : HealthCheckResponse::NOT_SERVING;
}

std::string encode_health(Serving status) {
  HealthCheckResponse response;
  response.set_status(status);
  return response.SerializeAsString();
}

class HealthSource final : public StreamSource {
 public:
  HealthSource(HealthChecks checks, std::string service)
      : checks_(std::move(checks)), service_(std::move(service)) {}

  std::optional<std::string> next() override {
    const Serving status = health_of(checks_, service_);
    if (status == sent_) return std::nullopt;
    sent_ = status;
    return encode_health(status);
  }

 private:
  HealthChecks checks_;
  std::string service_;
  Serving sent_ = HealthCheckResponse::UNKNOWN;
};

Route health_route(const std::string& method, CallType type,
                   std::function<void(const CallPtr&, const std::string& service)> serve) {
  return {"grpc.health.v1.Health",
          method,
          "Health." + method,
          type,
          [] { return Status(); },
          [serve = std::move(serve)](const CallPtr& call, const std::string& bytes) {
            constexpr std::size_t max_request_bytes = 1024;
            HealthCheckRequest request;
            if (!parse_standard_request(bytes, max_request_bytes, request)) {
              return call->finish({Code::invalid_argument, "this is not a HealthCheckRequest"});
            }
            serve(call, request.service());
          }};
}

}  // namespace

std::vector<Route> health_routes(const HealthChecks& checks, StreamSet& streams) {
  const auto check = [checks](const CallPtr& call, const std::string& service) {
    const Serving status = health_of(checks, service);
    if (status != HealthCheckResponse::SERVICE_UNKNOWN) {
      return call->reply(encode_health(status), {});
    }
    call->finish(
        {Code::not_found, fmt::format(R"(unknown service {}; ask for "", "liveness" or "leader")",
                                      host::quote(service))});
  };
  const auto watch = [checks, &streams](const CallPtr& call, const std::string& service) {
    streams.open(call, std::make_shared<HealthSource>(checks, service));
  };
  return {health_route("Check", CallType::unary, check),
          health_route("Watch", CallType::server_stream, watch)};
}

void probe(const Address& target) {
  HealthCheckResponse response;
  try {
    response.ParseFromString(
        call_once(target, "/grpc.health.v1.Health/Check", {}, std::chrono::seconds(2)));
  } catch (const StatusError& error) {
    throw std::runtime_error(fmt::format("no answer from {}: {}", target.text(), error.what()));
  }
  if (response.status() != HealthCheckResponse::SERVING) {
    throw std::runtime_error(fmt::format("the daemon at {} is not ready", target.text()));
  }
}

}  // namespace orrery::server
