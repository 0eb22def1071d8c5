#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace orrery {

/// The chunk size and the limits of a World, and its place among others.
struct WorldOptions {
  /// The size that chunks grow to: a power of two from 16 KiB to 64 MiB. It decides where jobs and
  /// reductions are cut, so it is one of the inputs that results depend on.
  std::size_t chunk_bytes = std::size_t{1} << 20;
  /// The limit on live entities, which can be at most 2^31.
  std::size_t max_entities = 50'000'000;
  std::size_t max_timers = 50'000'000;
  std::size_t max_types = 4096;
  std::size_t max_fields = 1024;
  /// The limit, for each event type, on the events that are kept for slow readers. The oldest are
  /// dropped first.
  std::size_t max_event_backlog_bytes = std::size_t{64} << 20;
  /// How many dead entities' sparse components are destroyed in one tick.
  std::size_t reclaimed_per_tick = 16'384;

  /// The name by which other worlds know this one. Without one, it can send no message.
  std::string name{};
  /// The worlds that it may send to. An entry that ends with `*` is the start of any such name.
  std::vector<std::string> other_worlds{};
  /// The limit on all messages that have no answer yet.
  std::size_t max_outbox_bytes = std::size_t{256} << 20;
};

}  // namespace orrery
