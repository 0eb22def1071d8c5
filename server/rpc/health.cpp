#include "rpc/health.hpp"

#include <fmt/core.h>
#include <grpc/health/v1/health.pb.h>

#include <orrery/host/quote.hpp>
#include "transport/grpc_server.hpp"

namespace orrery::server {
namespace {

using grpc::health::v1::HealthCheckRequest;
using grpc::health::v1::HealthCheckResponse;
using Serving = HealthCheckResponse::ServingStatus;

Serving health_of(const Vitals& vitals, const std::string& service) {
  const bool readiness = service.empty() || service == "orrery.v1.WorldService" ||
                         service == "orrery.v1.ControlService";
  if (!readiness && service != "liveness") return HealthCheckResponse::SERVICE_UNKNOWN;
  const bool serving = readiness ? vitals.ready() : vitals.alive();
  return serving ? HealthCheckResponse::SERVING : HealthCheckResponse::NOT_SERVING;
}

std::string encode_health(Serving status) {
  HealthCheckResponse response;
  response.set_status(status);
  return response.SerializeAsString();
}

class HealthSource final : public Source {
 public:
  HealthSource(Vitals vitals, std::string service)
      : vitals_(std::move(vitals)), service_(std::move(service)) {}

  std::optional<std::string> next() override {
    const Serving status = health_of(vitals_, service_);
    if (status == sent_) return std::nullopt;
    sent_ = status;
    return encode_health(status);
  }

 private:
  Vitals vitals_;
  std::string service_;
  Serving sent_ = HealthCheckResponse::UNKNOWN;
};

Route health_route(const std::string& method, Form form,
                   std::function<void(const CallPtr&, const std::string& service)> serve) {
  return {"grpc.health.v1.Health",
          method,
          "Health." + method,
          form,
          [] { return Status(); },
          [serve = std::move(serve)](const CallPtr& call, const std::string& bytes) {
            constexpr std::size_t max_request_bytes = 1024;
            HealthCheckRequest request;
            if (bytes.size() > max_request_bytes || !request.ParseFromString(bytes)) {
              return call->finish({Code::invalid_argument, "this is not a HealthCheckRequest"});
            }
            serve(call, request.service());
          }};
}

}  // namespace

std::vector<Route> health_routes(const Vitals& vitals, StreamSet& streams) {
  const auto check = [vitals](const CallPtr& call, const std::string& service) {
    const Serving status = health_of(vitals, service);
    if (status != HealthCheckResponse::SERVICE_UNKNOWN) {
      return call->reply(encode_health(status), {});
    }
    call->finish({Code::not_found, fmt::format(R"(unknown service {}; ask for "" or "liveness")",
                                               host::quote(service))});
  };
  const auto watch = [vitals, &streams](const CallPtr& call, const std::string& service) {
    streams.open(call, std::make_shared<HealthSource>(vitals, service));
  };
  return {health_route("Check", Form::unary, check), health_route("Watch", Form::stream, watch)};
}

void probe(const Address& target) {
  HealthCheckResponse response;
  try {
    response.ParseFromString(
        call_once(target, "/grpc.health.v1.Health/Check", {}, std::chrono::seconds(2)));
  } catch (const Refusal& refusal) {
    throw std::runtime_error(fmt::format("no answer from {}: {}", target.text(), refusal.what()));
  }
  if (response.status() != HealthCheckResponse::SERVING) {
    throw std::runtime_error(fmt::format("the daemon at {} is not ready", target.text()));
  }
}

}  // namespace orrery::server
