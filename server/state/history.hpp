#pragma once

#include <algorithm>
#include <cstdint>
#include <ranges>
#include <vector>

#include "state/stamp.hpp"

namespace orrery::server {

/// The timelines that a world's revisions were made in. One daemon writes all of a timeline, so two
/// copies of a world that both have a revision of it agree up to that revision.
struct History {
  struct Timeline {
    std::uint64_t id = 0;
    std::uint64_t first_revision = 0;
  };
  static constexpr std::size_t max_timelines = 1024;

  /// The latest ones, oldest first.
  std::vector<Timeline> timelines;
  std::uint64_t last_revision = 0;
  /// That of the last leader to write, or 0 if the world has never been in a cluster.
  std::uint64_t epoch = 0;

  void extend_to(const Stamp& stamp) {
    last_revision = stamp.revision;
    if (!timelines.empty() && timelines.back().id == stamp.timeline) return;
    if (timelines.size() >= max_timelines) timelines.erase(timelines.begin());
    timelines.push_back({stamp.timeline, stamp.revision});
  }

  /// Returns the timeline's last revision, or 0 if it is no part of this history.
  [[nodiscard]] std::uint64_t end_of(std::uint64_t timeline) const {
    const auto found = std::ranges::find(timelines, timeline, &Timeline::id);
    if (found == timelines.end()) return 0;
    return found + 1 == timelines.end() ? last_revision : (found + 1)->first_revision - 1;
  }

  /// Returns the last revision that both have, or 0 if they have none in common.
  [[nodiscard]] std::uint64_t shared_with(const History& other) const {
    for (const Timeline& timeline : std::views::reverse(timelines)) {
      const std::uint64_t theirs = other.end_of(timeline.id);
      if (theirs != 0) return std::min(theirs, end_of(timeline.id));
    }
    return 0;
  }
};

}  // namespace orrery::server
