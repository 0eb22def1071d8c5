// What the accesses of systems allow.
#pragma once

#include "schedule/system.hpp"

namespace orrery::detail {

/// Throws if the system, by itself, asks for what cannot be given.
void require_valid_system(const System& system);

/// A type for each way in which two systems meet, or null.
struct Conflict {
  const Type* both_write = nullptr;
  /// The first writes it, and the second only reads it.
  const Type* flows_forward = nullptr;
  const Type* flows_backward = nullptr;
};

[[nodiscard]] Conflict conflict_between(const System& first, const System& second);

/// Whether they conflict in nothing but the row in hand.
[[nodiscard]] bool conflict_only_within_row(const System& first, const System& second);

}  // namespace orrery::detail
