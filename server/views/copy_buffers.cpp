#include "views/copy_buffers.hpp"

#include <algorithm>
#include <new>
#include <utility>

namespace orrery::server {

void CopyBuffers::Spares::add(std::shared_ptr<Spare> spare) {
  spare->idle_seconds = 0;
  const std::lock_guard lock(mutex);
  all.push_back(std::move(spare));
}

// A buffer that is a little short will do, since the world may grow while one is being prepared.
// The latest is preferred, so that a surplus is left to age.
std::shared_ptr<CopyBuffers::Spare> CopyBuffers::Spares::take(std::size_t bytes) {
  const std::lock_guard lock(mutex);
  const auto found = std::find_if(all.rbegin(), all.rend(), [&](const auto& spare) {
    return spare->bytes >= bytes - bytes / 8 && spare->bytes <= bytes + bytes / 2;
  });
  if (found == all.rend()) return nullptr;
  std::shared_ptr<Spare> spare = std::move(*found);
  all.erase(std::next(found).base());
  return spare;
}

std::vector<std::shared_ptr<CopyBuffers::Spare>> CopyBuffers::Spares::trim(std::size_t bytes) {
  const std::lock_guard lock(mutex);
  auto kept = all.end();
  while (kept != all.begin() && (*std::prev(kept))->bytes <= bytes) bytes -= (*--kept)->bytes;
  std::vector<std::shared_ptr<Spare>> surplus(all.begin(), kept);
  all.erase(all.begin(), kept);
  return surplus;
}

CopyBuffers::Buffer CopyBuffers::take(std::size_t bytes, std::function<void()> on_ready) {
  Lease lease = budget_.take(bytes);
  if (bytes < min_prepared_bytes) {
    return {static_cast<std::byte*>(operator new(bytes)),
            [lease = std::move(lease)](std::byte* memory) { operator delete(memory); }};
  }
  std::shared_ptr<Spare> spare = spares_->take(bytes);
  if (!spare) {
    release(spares_->trim(budget_.limit() - std::min(budget_.limit(), budget_.used())));
    if (on_ready) {
      prepare(bytes, std::move(lease), std::move(on_ready));
      return nullptr;
    }
    spare = std::make_shared<Spare>(Spare{.bytes = bytes});
  }
  spare->image.extend(bytes - std::min(bytes, spare->image.bytes().size()));
  return {spare->image.bytes().data(),
          [lease = std::move(lease), spare, spares = spares_](std::byte*) { spares->add(spare); }};
}

// The buffer is added in the task that calls `on_ready`, so that nobody else can take it first.
void CopyBuffers::prepare(std::size_t bytes, Lease lease, std::function<void()> on_ready) {
  read_threads_([this, bytes, lease = std::move(lease), on_ready = std::move(on_ready)]() mutable {
    const auto spare = std::make_shared<Spare>(Spare{.bytes = bytes});
    try {
      spare->image.reserve(bytes);
    } catch (const std::bad_alloc&) {
      // `take` tries again, where the failure ends the call that needs the memory.
      spare->image = {};
    }
    tick_thread_([this, spare, lease = std::move(lease), on_ready = std::move(on_ready)]() mutable {
      lease = nullptr;
      spares_->add(spare);
      --preparing_;
      on_ready();
    });
  });
  ++preparing_;
}

// A buffer must last until the capture that it is for. That may wait for other buffers, and for the
// end of a tick.
void CopyBuffers::on_second(std::optional<std::uint64_t> tick) {
  if (preparing_ != 0 || (tick && tick == aged_at_tick_)) return;
  aged_at_tick_ = tick;
  std::vector<std::shared_ptr<Spare>> unused;
  {
    const std::lock_guard lock(spares_->mutex);
    std::erase_if(spares_->all, [&](const std::shared_ptr<Spare>& spare) {
      if (++spare->idle_seconds == 2) unused.push_back(spare);
      return spare->idle_seconds == 2;
    });
  }
  release(std::move(unused));
}

// Giving memory back takes time too.
void CopyBuffers::release(std::vector<std::shared_ptr<Spare>> spares) const {
  if (!spares.empty()) read_threads_([spares = std::move(spares)] {});
}

}  // namespace orrery::server
