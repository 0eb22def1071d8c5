#include "cli/inspector/api.hpp"

#include <span>

#include "cli/inspector/json.hpp"
#include "cli/inspector/map_frame.hpp"
#include "cli/inspector/read_values.hpp"

namespace orrery::cli::inspector {

Api::Api(const client::Endpoint& endpoint)
    : target_(endpoint.target),
      daemon_(endpoint, std::chrono::seconds(10)),
      tick_feed_(endpoint),
      views_(endpoint) {}

std::optional<Api::Response> Api::handle(const std::string& method, const std::string& json) {
  if (method == "Describe") return forward<v1::DescribeRequest>(json);
  if (method == "Update") return forward<v1::UpdateRequest>(json);
  if (method == "GetStatus") return forward<v1::GetStatusRequest>(json);
  if (method == "GetSchedule") return forward<v1::GetScheduleRequest>(json);
  if (method == "ListTimers") return forward<v1::ListTimersRequest>(json);
  if (method == "ListSessions") return forward<v1::ListSessionsRequest>(json);
  if (method == "GetCluster") return forward<v1::GetClusterRequest>(json);
  if (method == "ListWorlds") return forward<v1::ListWorldsRequest>(json);
  if (method == "GetTrace") return forward<v1::GetTraceRequest>(json);
  if (method == "Pause") return forward<v1::PauseRequest>(json);
  if (method == "Resume") return forward<v1::ResumeRequest>(json);
  if (method == "Step") return forward<v1::StepRequest>(json);
  if (method == "Query") return query(json);
  if (method == "Ids") return ids(json);
  if (method == "Values") return Response{read_values(views_, json)};
  if (method == "Ticks") return ticks(json);
  if (method == "Map") return Response{map_frame(point_clouds_, json), "application/octet-stream"};
  if (method == "Target") return target();
  return std::nullopt;
}

template <class Request>
Api::Response Api::forward(const std::string& json) {
  const auto request = from_json<Request>(json);
  return {daemon_.use([&](const client::Client& client) { return to_json(client.call(request)); })};
}

/// Merges the stream into one response, with no more rows than a table can show.
Api::Response Api::query(const std::string& json) {
  constexpr std::uint64_t max_rows = 1000;
  constexpr std::size_t max_bytes = 4 << 20;
  auto request = from_json<v1::QueryRequest>(json);
  if (request.limit() == 0 || request.limit() > max_rows) request.set_limit(max_rows);
  return {daemon_.use([&](const client::Client& client) {
    v1::QueryResponse merged;
    const auto stream = client.call(request);
    for (v1::QueryResponse part; stream->read(part);) {
      merged.MergeFrom(part);
      if (merged.ByteSizeLong() > max_bytes) {
        throw client::CallError(grpc::RESOURCE_EXHAUSTED, "the answer takes over 4 MiB");
      }
    }
    return to_json(merged);
  })};
}

/// The request is a Selector. The daemon copies ids in bulk, so even a large world's cost it
/// little.
Api::Response Api::ids(const std::string& json) {
  constexpr std::uint64_t max_ids = 1'000'000;
  v1::QueryRequest request;
  *request.mutable_selector() = from_json<v1::Selector>(json);
  request.set_limit(max_ids);
  return daemon_.use([&](const client::Client& client) {
    Response packed{"", "application/octet-stream"};
    const auto stream = client.call(request);
    for (v1::QueryResponse part; stream->read(part);) {
      for (const v1::Table& table : part.tables()) {
        if (table.entities().empty()) continue;
        const auto bytes =
            std::as_bytes(std::span(table.entities().data(), table.entities().size()));
        packed.body.append(reinterpret_cast<const char*>(bytes.data()), bytes.size());
      }
    }
    return packed;
  });
}

/// The request is a Stamp that holds the last tick that the page has received.
Api::Response Api::ticks(const std::string& json) {
  return {to_json(tick_feed_.after(from_json<v1::Stamp>(json).tick()))};
}

Api::Response Api::target() const {
  google::protobuf::Value name;
  name.set_string_value(target_);
  return {to_json(name)};
}

}  // namespace orrery::cli::inspector
