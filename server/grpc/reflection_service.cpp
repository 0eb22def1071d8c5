#include "grpc/reflection_service.hpp"

#include <google/protobuf/descriptor.pb.h>
#include <grpc/reflection/v1/reflection.pb.h>
#include <grpc/reflection/v1alpha/reflection.pb.h>

#include <algorithm>
#include <set>

#include "grpc/request_parser.hpp"

namespace orrery::server {
namespace {

using google::protobuf::FileDescriptor;
// The two versions are the same on the wire.
using grpc::reflection::v1::ServerReflectionRequest;
using grpc::reflection::v1::ServerReflectionResponse;

void add_with_imports(const FileDescriptor* first, ServerReflectionResponse& response) {
  std::vector<const FileDescriptor*> files{first};
  for (std::size_t next = 0; next < files.size(); ++next) {
    const FileDescriptor& file = *files[next];
    google::protobuf::FileDescriptorProto proto;
    file.CopyTo(&proto);
    response.mutable_file_descriptor_response()->add_file_descriptor_proto(
        proto.SerializeAsString());
    for (int i = 0; i < file.dependency_count(); ++i) {
      if (std::ranges::count(files, file.dependency(i)) == 0) files.push_back(file.dependency(i));
    }
  }
}

ServerReflectionResponse reflect(const ServerReflectionRequest& request,
                                 const std::set<std::string>& services) {
  const auto& pool = *google::protobuf::DescriptorPool::generated_pool();
  ServerReflectionResponse response;
  response.set_valid_host(request.host());
  *response.mutable_original_request() = request;

  const FileDescriptor* file =
      request.has_file_by_filename()
          ? pool.FindFileByName(request.file_by_filename())
          : pool.FindFileContainingSymbol(request.file_containing_symbol());
  if (file != nullptr) {
    add_with_imports(file, response);
  } else if (request.has_list_services()) {
    for (const std::string& name : services) {
      response.mutable_list_services_response()->add_service()->set_name(name);
    }
  } else if (pool.FindMessageTypeByName(request.all_extension_numbers_of_type()) != nullptr) {
    // No message has extensions.
    response.mutable_all_extension_numbers_response()->set_base_type_name(
        request.all_extension_numbers_of_type());
  } else {
    response.mutable_error_response()->set_error_code(static_cast<int>(Code::not_found));
    response.mutable_error_response()->set_error_message("there is no such file or symbol");
  }
  return response;
}

}  // namespace

std::vector<Route> reflection_routes(const std::vector<Route>& routes) {
  // Referring to a file's messages also makes the linker keep its descriptor.
  const auto service_of = [](const google::protobuf::Descriptor* message) {
    return std::string(message->file()->service(0)->full_name());
  };
  const std::array versions{
      service_of(ServerReflectionRequest::descriptor()),
      service_of(grpc::reflection::v1alpha::ServerReflectionRequest::descriptor())};
  std::set<std::string> services(versions.begin(), versions.end());
  for (const Route& route : routes) services.insert(route.service);

  const auto serve = [services](const CallPtr& call, const std::string& bytes) {
    constexpr std::size_t max_request_bytes = 4096;
    ServerReflectionRequest request;
    if (!parse_standard_request(bytes, max_request_bytes, request)) {
      return call->finish({Code::invalid_argument, "this is not a ServerReflectionRequest"});
    }
    call->write(reflect(request, services).SerializeAsString(), [] {});
  };
  const auto route = [&](const std::string& service) {
    const std::string method = "ServerReflectionInfo";
    return Route{service, method, method, CallType::lockstep, [] { return Status(); }, serve};
  };
  return {route(versions[0]), route(versions[1])};
}

}  // namespace orrery::server
