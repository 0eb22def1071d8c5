#pragma once

#include <grpcpp/support/byte_buffer.h>

#include <string>
#include <vector>

#include "base/budget.hpp"

namespace orrery::server {

/// Hands `message` to gRPC without a copy. The lease lasts until gRPC lets go of the bytes.
inline grpc::ByteBuffer to_buffer(std::string message, Lease lease = {}) {
  using Held = std::pair<std::string, Lease>;
  auto* held = new Held(std::move(message), std::move(lease));
  const grpc::Slice slice(
      held->first.data(), held->first.size(), [](void* owner) { delete static_cast<Held*>(owner); },
      held);
  return {&slice, 1};
}

/// Empties `buffer` into a string.
inline std::string take_bytes(grpc::ByteBuffer& buffer) {
  std::string bytes;
  std::vector<grpc::Slice> slices;
  if (!buffer.Dump(&slices).ok()) return bytes;
  bytes.reserve(buffer.Length());
  for (const grpc::Slice& slice : slices) {
    bytes.append(reinterpret_cast<const char*>(slice.begin()), slice.size());
  }
  buffer.Clear();
  return bytes;
}

}  // namespace orrery::server
