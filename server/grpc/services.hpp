#pragma once

#include <string>
#include <vector>

#include "grpc/dispatcher.hpp"
#include "grpc/route.hpp"

namespace orrery::server {

struct Method {
  std::string name;
  CallType type = CallType::unary;
  Dispatcher::Decoder decoder;
};

std::vector<Method> world_methods();
std::vector<Method> control_methods();
std::vector<Method> player_methods();
std::vector<Method> messaging_methods();

/// The codecs that the journal needs.
extern const WireCodec wire_codec;

}  // namespace orrery::server
