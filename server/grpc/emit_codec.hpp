#pragma once

#include <orrery/v1/world.pb.h>

#include "grpc/decode_context.hpp"
#include "state/write.hpp"

namespace orrery::server {

EmitWrite decode_action(const v1::EmitRequest& request, const DecodeContext& context);

}  // namespace orrery::server
