#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <orrery/host/image.hpp>
#include <vector>

#include "base/budget.hpp"
#include "base/threads.hpp"

namespace orrery::server {

/// Gives out the memory for copies of the world. The system takes longer to provide memory than the
/// workers take to fill it, so a large buffer is faulted in on another thread first, and is kept
/// for a second or two after its use. Spare buffers and those in use are together within the
/// limit of the budget. Only the tick thread may call it.
class CopyBuffers {
 public:
  using Buffer = std::shared_ptr<std::byte>;

  /// A smaller buffer is always ready.
  static constexpr std::size_t min_prepared_bytes = 4 << 20;

  CopyBuffers(Budget& budget, Threads::Post tick_thread, Threads::Post read_threads)
      : budget_(budget),
        tick_thread_(std::move(tick_thread)),
        read_threads_(std::move(read_threads)) {}

  /// Returns a buffer that is charged to the budget, and that any thread may drop. If none is
  /// ready, returns null, and calls `on_ready` on the tick thread once one is. Without an
  /// `on_ready` it never returns null, and the buffer is faulted in as it is filled.
  [[nodiscard]] Buffer take(std::size_t bytes, std::function<void()> on_ready);
  /// Frees the buffers that have gone unused. `tick` is null while the world is paused.
  void on_second(std::optional<std::uint64_t> tick = std::nullopt);

 private:
  struct Spare {
    host::Image image;
    std::size_t bytes = 0;
    unsigned idle_seconds = 0;
  };
  /// Shared with the buffers, which come back from any thread.
  struct Spares {
    std::mutex mutex;
    std::vector<std::shared_ptr<Spare>> all;

    void add(std::shared_ptr<Spare> spare);
    std::shared_ptr<Spare> take(std::size_t bytes);
    /// Removes the oldest, until the rest are no larger than `bytes`.
    std::vector<std::shared_ptr<Spare>> trim(std::size_t bytes);
  };

  void prepare(std::size_t bytes, Lease lease, std::function<void()> on_ready);
  void release(std::vector<std::shared_ptr<Spare>> spares) const;

  Budget& budget_;
  Threads::Post tick_thread_;
  Threads::Post read_threads_;
  std::shared_ptr<Spares> spares_ = std::make_shared<Spares>();
  std::size_t preparing_ = 0;
  std::optional<std::uint64_t> aged_at_tick_;
};

}  // namespace orrery::server
