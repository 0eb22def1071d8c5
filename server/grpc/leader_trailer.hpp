// `Status::leader` on the wire.
#pragma once

#include <grpcpp/client_context.h>
#include <grpcpp/server_context.h>

#include <algorithm>
#include <optional>
#include <string>

namespace orrery::server {

constexpr const char* leader_trailer = "orrery-leader";

/// The address comes from the coordinator's record, and gRPC aborts on a value that is not
/// printable, so one that cannot be an address is sent as unknown.
inline void add_leader_trailer(grpc::CallbackServerContext& context, const std::string& leader) {
  constexpr std::size_t max_address_bytes = 300;
  const bool valid = leader.size() <= max_address_bytes &&
                     std::ranges::all_of(leader, [](char c) { return c > ' ' && c <= '~'; });
  context.AddTrailingMetadata(leader_trailer, valid ? leader : "");
}

inline std::optional<std::string> read_leader_trailer(const grpc::ClientContext& context) {
  const auto& trailers = context.GetServerTrailingMetadata();
  const auto found = trailers.find(leader_trailer);
  if (found == trailers.end()) return std::nullopt;
  return std::string(found->second.begin(), found->second.end());
}

}  // namespace orrery::server
