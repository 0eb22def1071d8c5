// Finds the conflicts between the accesses of systems, and within one system.
#pragma once

#include "schedule/schedule_errors.hpp"
#include "schedule/system.hpp"

namespace orrery::detail {

/// Finds what is wrong with the system on its own, whatever its order among the others.
void check_system(const System& system, ScheduleErrors& errors);

/// The ways in which two systems conflict. Each member names one type that causes that conflict, or
/// is null.
struct Conflict {
  const Type* both_write = nullptr;
  /// A type that the first system writes and the second only reads. `flows_backward` is the
  /// reverse.
  const Type* flows_forward = nullptr;
  const Type* flows_backward = nullptr;
};

[[nodiscard]] Conflict conflict_between(const System& first, const System& second);

/// Whether every conflict between the systems is on components of the current row, so that they can
/// be fused.
[[nodiscard]] bool conflict_only_within_row(const System& first, const System& second);

}  // namespace orrery::detail
