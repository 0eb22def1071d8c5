#pragma once

#include <string>
#include <vector>

#include "views/frame_queue.hpp"

namespace orrery::server {

/// Some of the difference between two copies of a view.
struct DeltaPart {
  /// The fields of the ViewDelta message, in the order in which a client applies them.
  enum class Kind { left, entered, updated, unrelated, related, resources_left, resources, error };

  Kind kind;
  QueryCopy::Table table;
  std::string error;
};

/// The parts are in the order of their kinds, and each has at least one row.
std::vector<DeltaPart> delta_between(const Frame::Content& held, const Frame::Content& next);

/// Whether two copies of the same fields of one row agree in every bit.
bool same_row(const Rows& a, const Rows& b);

}  // namespace orrery::server
