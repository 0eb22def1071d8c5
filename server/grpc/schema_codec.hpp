#pragma once

#include <orrery/v1/world.pb.h>

#include "base/limits.hpp"
#include "state/catalog.hpp"

namespace orrery::server {

/// Decodes a DefineType schema. Events and inputs are refused, since only plugins define them.
Schema decode_schema(const v1::Schema& schema, const Limits& limits);

v1::DescribeResponse encode_catalog(const Catalog& catalog);

}  // namespace orrery::server
