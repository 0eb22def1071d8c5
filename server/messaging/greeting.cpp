#include "messaging/greeting.hpp"

#include <fmt/core.h>

#include <orrery/host/quote.hpp>

namespace orrery::server {

std::string describe_mismatch(const Greeting& greeting, const Peer* known) {
  if (known == nullptr || known->timeline == greeting.timeline) return {};
  const History& history = greeting.history;
  const std::uint64_t end = history.end_of(known->timeline);
  // A history holds only so many timelines, and a world that has outlived that one keeps it all.
  const bool too_old = history.timelines.size() >= History::max_timelines &&
                       known->revision < history.timelines.front().first_revision;
  if (end >= known->revision || too_old) return {};
  const std::string how =
      end == 0 ? "has been wiped, replaced or restored from a backup"
               : fmt::format("has been restored to its revision {}, as from a backup", end);
  return fmt::format(
      "the world {} {}: it lacks its revision {}, which {} has acted on. To go on with it as it "
      "is, "
      "run `orreryctl worlds forget {}` on {}",
      host::quote(greeting.world), how, known->revision, host::quote(greeting.to), greeting.world,
      host::quote(greeting.to));
}

}  // namespace orrery::server
