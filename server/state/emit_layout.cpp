#include "state/emit_layout.hpp"

#include <numeric>

namespace orrery::server {
namespace {

std::uint64_t batched_inputs(const EmitLayout& layout) {
  return std::accumulate(layout.batches.begin(), layout.batches.end(), std::uint64_t{0});
}

}  // namespace

std::uint64_t EmitLayout::invalid_inputs() const {
  std::uint64_t count = 0;
  for (const InvalidInputs& run : invalid) count += run.count;
  return count;
}

std::uint64_t EmitLayout::single_inputs(std::uint64_t queued) const {
  return queued + invalid_inputs() - batched_inputs(*this);
}

bool EmitLayout::fits(std::uint64_t queued) const {
  // Format 1 has no layouts, and had no limit on the inputs of a call.
  if (empty()) return true;
  std::uint64_t end = 0;
  for (const InvalidInputs& run : invalid) {
    if (run.first < end || run.count == 0) return false;
    end = std::uint64_t{run.first} + run.count;
  }
  const std::uint64_t inputs = queued + invalid_inputs();
  return inputs <= max_emit_inputs && end <= inputs && batched_inputs(*this) <= inputs;
}

}  // namespace orrery::server
