#pragma once

#include "views/table_copy.hpp"

namespace orrery::server {

/// What a read on the tick thread works with.
struct ReadContext {
  const StateMachine& state;
  Budget& budget;
  CopyBuffers& buffers;
  /// Starts the read again. It is called if the read had to wait for memory, once that is ready.
  /// A read that has none never waits.
  std::function<void()> retry;

  /// Returns null if the read has to wait.
  [[nodiscard]] std::shared_ptr<const TableCopy> copy(
      const Matches& matches, std::vector<ComponentFields> projection) const {
    auto buffer = buffers.take(TableCopy::buffer_bytes(matches, projection), retry);
    if (!buffer) return nullptr;
    return std::make_shared<TableCopy>(state, matches, std::move(projection), std::move(buffer),
                                       budget);
  }
};

/// The part of a read that is left for an encoder.
template <class Result>
struct Deferred {
  /// The size of the copy that `make` works from.
  std::size_t bytes = 0;
  /// May be called once.
  std::function<Result()> make;
};

}  // namespace orrery::server
