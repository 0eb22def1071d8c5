#pragma once

#include <deque>
#include <optional>

#include "views/read_context.hpp"

namespace orrery::server {

/// The existing entities and components, expressed as spawns and adds.
struct ExistingCopy {
  /// Each is made only when its turn comes.
  std::deque<std::function<ChangeRun()>> changes;
  std::vector<Lease> leases;
  std::size_t bytes = 0;
};

/// Returns nullopt if the read has to wait.
std::optional<ExistingCopy> capture_existing(const ReadContext& context,
                                             const ObserveFilter& filter);

}  // namespace orrery::server
