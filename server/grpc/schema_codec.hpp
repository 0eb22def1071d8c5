#pragma once

#include <orrery/v1/world.pb.h>

#include "grpc/decode_context.hpp"

namespace orrery::server {

/// Decodes a DefineType schema. Events and inputs are refused, since only plugins define them.
Schema decode_schema(const v1::Schema& schema, const DecodeContext& context);

v1::DescribeResponse encode_catalog(const Catalog& catalog);

}  // namespace orrery::server
