#pragma once

#include <memory>
#include <mutex>
#include <orrery/host/image.hpp>
#include <vector>

#include "base/budget.hpp"
#include "base/threads.hpp"

namespace orrery::server {

/// Gives out the memory for copies of the world. The system takes longer to provide memory than the
/// workers take to fill it, so a large buffer is faulted in on another thread first, and is kept
/// for a second or two after its use. Only the tick thread may call it.
class CopyBuffers {
 public:
  using Buffer = std::shared_ptr<std::byte>;

  /// A smaller buffer is always ready.
  static constexpr std::size_t min_prepared_bytes = 4 << 20;

  CopyBuffers(Budget& budget, Threads::Post tick_thread, Threads::Post bulk_threads)
      : budget_(budget),
        tick_thread_(std::move(tick_thread)),
        bulk_threads_(std::move(bulk_threads)) {}

  /// Returns a buffer that is charged to the budget, and that any thread may drop. If none is
  /// ready, returns null, and calls `on_ready` on the tick thread once one is.
  [[nodiscard]] Buffer take(std::size_t bytes, std::function<void()> on_ready);
  void on_second();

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
  };

  void prepare(std::size_t bytes, Lease lease, std::function<void()> on_ready);

  Budget& budget_;
  Threads::Post tick_thread_;
  Threads::Post bulk_threads_;
  std::shared_ptr<Spares> spares_ = std::make_shared<Spares>();
};

}  // namespace orrery::server
