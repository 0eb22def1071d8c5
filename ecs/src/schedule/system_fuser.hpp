// Gathers a tick's waves into batches.
//
// Systems that touch only their own row give the same result whether each goes over all the chunks
// before the next starts, or all go over one chunk before the next chunk. The second way reads a
// chunk from memory once, not once a system, so a world that is larger than the cache runs so
// wherever nobody could tell: across waves and phases, up to a system that is not row-local, one
// that looks beyond its row at what the others write, or a flush that may have work to do.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "schedule/batch_runner.hpp"
#include "schedule/plan.hpp"

namespace orrery::detail {

class SystemFuser {
 public:
  SystemFuser(const Storage& storage, BatchRunner& runner) : storage_(storage), runner_(runner) {}

  /// Finds which of the plan's systems can be fused with which.
  void analyze(const Plan& plan);

  /// The systems of a wave that are to run. They may be held back until `drain`.
  void add(const Wave& wave, std::span<System* const> due);
  void drain();

 private:
  const Storage& storage_;
  BatchRunner& runner_;
  std::vector<System*> pending_;
  /// Of the first that is held.
  std::size_t first_wave_ = 0;
  std::vector<System*> others_;
};

}  // namespace orrery::detail
