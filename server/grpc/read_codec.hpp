#pragma once

#include <orrery/v1/world.pb.h>

#include "grpc/decode_context.hpp"
#include "views/capture.hpp"

namespace orrery::server {

using WireNames = google::protobuf::RepeatedPtrField<std::string>;

/// From names of components, of fields, and of what lies between.
std::vector<ComponentFields> decode_parts(const WireNames& fields, const DecodeContext& context);

GetRead decode_get(const v1::GetRequest& request, const DecodeContext& context);
QueryRead decode_query(const v1::QueryRequest& request, const DecodeContext& context);
ObserveFilter decode_filter(const v1::ObserveRequest& request, const DecodeContext& context);

/// All but the stamp.
void encode_get(const GetCopy& copy, v1::GetResponse& out);

}  // namespace orrery::server
