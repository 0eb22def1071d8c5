#include "bench/speed/bare_grpc.hpp"

#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>

#include "orrery/v1/world.grpc.pb.h"

namespace orrery::bench {

/// Answers Spawn and Query with the prebuilt responses.
class BareServer::Service final : public v1::WorldService::Service {
 public:
  grpc::Status Spawn(grpc::ServerContext* /*context*/, const v1::SpawnRequest* /*request*/,
                     v1::SpawnResponse* response) override {
    *response = spawned;
    return grpc::Status::OK;
  }

  grpc::Status Query(grpc::ServerContext* /*context*/, const v1::QueryRequest* /*request*/,
                     grpc::ServerWriter<v1::QueryResponse>* writer) override {
    for (const v1::QueryResponse& response : responses) writer->Write(response);
    return grpc::Status::OK;
  }

  v1::SpawnResponse spawned;
  std::vector<v1::QueryResponse> responses;
  int port = 0;
  std::unique_ptr<grpc::Server> server;
};

BareServer::BareServer(std::size_t query_bytes, std::size_t spawned)
    : service_(std::make_unique<Service>()) {
  constexpr std::size_t message_bytes = 1 << 20;
  service_->spawned.mutable_entities()->Resize(static_cast<int>(spawned), 0);
  for (std::size_t done = 0; done < query_bytes; done += message_bytes) {
    service_->responses.emplace_back().add_tables()->add_columns()->add_blobs(
        std::string(std::min(message_bytes, query_bytes - done), 'x'));
  }
  grpc::ServerBuilder builder;
  builder.AddListeningPort("127.0.0.1:0", grpc::InsecureServerCredentials(), &service_->port);
  builder.RegisterService(service_.get());
  service_->server = builder.BuildAndStart();
  if (!service_->server) throw std::runtime_error("the bare gRPC server did not start");
}

BareServer::~BareServer() { service_->server->Shutdown(); }

std::string BareServer::address() const { return "127.0.0.1:" + std::to_string(service_->port); }

}  // namespace orrery::bench
