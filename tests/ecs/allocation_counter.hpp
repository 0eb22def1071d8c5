// Linking the target `allocation_counter` replaces the global operator new and delete, for every
// thread and shared library of the program.
#pragma once

#include <cstddef>
#include <cstdint>

namespace orrery::test {

/// Returns the number of calls of operator new since the program began.
[[nodiscard]] std::uint64_t allocations();
/// Returns the bytes that are allocated and not yet freed.
[[nodiscard]] std::size_t live_bytes();

/// Makes one call of operator new fail, after that many more have succeeded. As a real failure
/// does, it calls the new handler, and tries again if that returns. A negative count makes none
/// fail. Returns the count that was left.
std::int64_t fail_allocation_after(std::int64_t count);

template <class Work>
[[nodiscard]] std::uint64_t allocations_in(Work work) {
  const std::uint64_t before = allocations();
  work();
  return allocations() - before;
}

}  // namespace orrery::test
