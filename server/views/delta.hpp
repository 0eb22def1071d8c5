#pragma once

#include <vector>

#include "views/capture.hpp"

namespace orrery::server {

/// What turns one copy of a view into the next, as in ViewDelta.
struct Delta {
  std::vector<Entity> left;
  std::vector<QueryCopy::Table> entered;
  std::vector<QueryCopy::Table> updated;
};

/// Unless the copies have the `same_fields`, everybody in the next one enters.
Delta delta_between(const QueryCopy& held, const QueryCopy& next, bool same_fields);

}  // namespace orrery::server
