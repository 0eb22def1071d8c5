#pragma once

#include <string>
#include <vector>

#include "views/delta_edit.hpp"
#include "views/frame_queue.hpp"

namespace orrery::server {

/// Changes to one compound value, as in the FieldEdits message.
struct CellEdits {
  Entity entity;
  Entity target;
  FieldRef field;
  std::shared_ptr<const DeltaEdits> edits;
};

/// Some of the difference between two copies of a view.
struct DeltaPart {
  /// The fields of the ViewDelta message, in the order in which a client applies them.
  enum class Kind {
    left,
    entered,
    updated,
    unrelated,
    related,
    resources_left,
    resources,
    edited,
    error
  };

  Kind kind;
  QueryCopy::Table table;
  std::string error;
  CellEdits cell;
};

/// The parts are in the order of their kinds, and each but `edited` has at least one row. Edits
/// point into `next`.
std::vector<DeltaPart> delta_between(const Frame::Content& held, const Frame::Content& next);

/// Whether two copies of the same fields of one row agree in every bit, and share the same values.
bool same_row(const QueryCopy::Table& a, const QueryCopy::Table& b);

}  // namespace orrery::server
