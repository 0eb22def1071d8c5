#pragma once

#include "cli/invocation.hpp"
#include "cli/syntax/catalog.hpp"

namespace orrery::cli {

/// Sends an update so that each relation in its `relate` keeps the fields that are not named, and
/// is made where it is missing. The API does one or the other for all of a request's entities, so a
/// relation that only some of them have is first added to the others, in a write of its own.
v1::UpdateResponse send_amending(const Invocation& invocation, const Catalog& catalog,
                                 v1::UpdateRequest request);

}  // namespace orrery::cli
