#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

namespace orrery::host {

/// Calls `visit(i)` for each i below `count` that passes `test(i)`, in order. It is for tests whose
/// outcome cannot be predicted: it makes 64 at a time, with no branch and no store between them, so
/// that their loads overlap.
template <class Test, class Visit>
void each_where(std::uint32_t count, Test test, Visit visit) {
  for (std::uint32_t first = 0; first < count; first += 64) {
    std::uint64_t passed = 0;
    for (std::uint32_t i = std::min(count, first + 64); i-- > first;) {
      passed = 2 * passed + static_cast<std::uint64_t>(test(i));
    }
    for (; passed != 0; passed &= passed - 1) visit(first + std::countr_zero(passed));
  }
}

}  // namespace orrery::host
