#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "schedule/batch_runner.hpp"
#include "schedule/plan.hpp"

namespace orrery::detail {

/// Gathers a tick's waves into batches of fused systems.
///
/// Systems that touch only their own row give the same result in two orders: each system over all
/// chunks, or all systems over one chunk before the next. The second order reads a chunk from
/// memory only once, so it is used for a world that is larger than the cache. A fused batch extends
/// across waves and phases. It ends at a system that is not row-local, at a system that looks
/// outside its row at what the batch writes, or at a flush that may have work to do.
class SystemFuser {
 public:
  SystemFuser(const Storage& storage, BatchRunner& runner) : storage_(storage), runner_(runner) {}

  /// Finds which of the plan's systems can be fused with which.
  void analyze(const Plan& plan);

  /// Submits the systems of a wave that are due. They may be held back until `drain`.
  void add(const Wave& wave, std::span<System* const> due);
  void drain();

 private:
  const Storage& storage_;
  BatchRunner& runner_;
  std::vector<System*> pending_;
  /// The wave of the first system in `pending_`.
  std::size_t first_wave_ = 0;
  std::vector<System*> others_;
};

}  // namespace orrery::detail
