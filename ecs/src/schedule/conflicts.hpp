// Finds the conflicts between the accesses of systems, and within one system.
#pragma once

#include <array>
#include <span>
#include <unordered_map>

#include "schedule/node_set.hpp"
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

/// Finds the systems that may conflict with a system, so that not every pair need be compared.
class ConflictIndex {
 public:
  /// `beyond_row` is any conflict in which an access can touch other rows than the current one.
  enum class Kind { data_flow, both_write, beyond_row };

  explicit ConflictIndex(std::span<System* const> systems);

  /// Returns the indices of the systems that have such a conflict with `system`, and maybe others.
  [[nodiscard]] NodeSet candidates(const System& system, Kind kind) const;

 private:
  /// The systems that access one type, by whether they write it, and whether in any row.
  using Users = std::array<std::array<NodeSet, 2>, 2>;

  std::unordered_map<const Type*, Users> users_;
};

}  // namespace orrery::detail
