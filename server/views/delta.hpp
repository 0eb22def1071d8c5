#pragma once

#include <vector>

#include "views/capture.hpp"

namespace orrery::server {

/// The difference between two copies of a view, as in the ViewDelta message.
struct Delta {
  std::vector<Entity> left;
  std::vector<QueryCopy::Table> entered;
  std::vector<QueryCopy::Table> updated;
};

/// If `same_fields` is false, every entity of `next` counts as entered.
Delta delta_between(const QueryCopy& held, const QueryCopy& next, bool same_fields);

}  // namespace orrery::server
