#include "agones/match_writes.hpp"

#include <orrery/v1/world.pb.h>

namespace orrery::server {
namespace {

void set_text_map(google::protobuf::Value& value, const std::map<std::string, std::string>& map) {
  auto& fields = *value.mutable_struct_value()->mutable_fields();
  for (const auto& [key, text] : map) fields[key].set_string_value(text);
}

}  // namespace

std::shared_ptr<const Request> emit_allocated(const GameServer& server) {
  v1::EmitRequest request;
  v1::Input& input = *request.add_inputs();
  input.set_type("Allocated");
  auto& fields = *input.mutable_value()->mutable_fields();
  fields["name"].set_string_value(server.name);
  set_text_map(fields["labels"], server.labels);
  set_text_map(fields["annotations"], server.annotations);
  // It has no fingerprint, since a retry may bring metadata that has changed since.
  return std::make_shared<const Request>(
      Request{Request::Method::emit, request.SerializeAsString(),
              "agones/" + server.uid + "/" + server.allocation()});
}

std::shared_ptr<const Request> set_lifecycle(const std::string& server,
                                             const std::string& allocation, bool ended) {
  v1::UpdateRequest request;
  auto& fields = *(*request.mutable_resources())["MatchLifecycle"].mutable_fields();
  fields["server"].set_string_value(server);
  fields["allocation"].set_string_value(allocation);
  fields["ended"].set_bool_value(ended);
  return std::make_shared<const Request>(
      Request{Request::Method::update, request.SerializeAsString(), ""});
}

}  // namespace orrery::server
