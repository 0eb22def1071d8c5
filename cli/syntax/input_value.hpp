#pragma once

#include "cli/syntax/assignment.hpp"

// The daemon requires every field of an input, at any depth. So an input starts from its defaults,
// and the terms are applied here, where for other types the daemon applies them.
namespace orrery::cli {

google::protobuf::Struct default_input(const v1::Schema& type);

/// Applies one term to an input.
void assign_input(const Term& term, const v1::Schema& type, google::protobuf::Struct& input);

}  // namespace orrery::cli
