#pragma once

#include <orrery/v1/world.pb.h>

#include "simulation/capture.hpp"
#include "wire/decoding.hpp"

namespace orrery::server {

using WireNames = google::protobuf::RepeatedPtrField<std::string>;

/// From names of components, of fields, and of what lies between.
std::vector<QueryRead::Part> decode_parts(const WireNames& fields, const Decoding& decoding);

GetRead decode_get(const v1::GetRequest& request, const Decoding& decoding);
QueryRead decode_query(const v1::QueryRequest& request, const Decoding& decoding);
Interest decode_interest(const v1::ObserveRequest& request, const Decoding& decoding);

/// All but the stamp.
void encode_get(const GetCopy& copy, v1::GetResponse& out);

}  // namespace orrery::server
