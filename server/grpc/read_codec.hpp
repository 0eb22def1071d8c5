#pragma once

#include <orrery/v1/world.pb.h>

#include "grpc/decode_context.hpp"
#include "views/capture_get.hpp"
#include "views/view.hpp"

namespace orrery::server {

using WireNames = google::protobuf::RepeatedPtrField<std::string>;

GetRead decode_get(const v1::GetRequest& request, const DecodeContext& context);
QueryRead decode_query(const v1::QueryRequest& request, const DecodeContext& context);
ObserveFilter decode_filter(const v1::ObserveRequest& request, const DecodeContext& context);

/// Encodes everything except the stamp.
void encode_get(const GetCopy& copy, v1::GetResponse& out);

/// An invalid view carries its own error, and does not fail the whole request.
ViewChanges decode_view_changes(const v1::WatchRequest& request, const DecodeContext& context);

}  // namespace orrery::server
