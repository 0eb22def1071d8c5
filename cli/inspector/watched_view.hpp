#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>

#include "cli/inspector/view_copy.hpp"
#include "client/client.hpp"

namespace orrery::cli::inspector {

/// Follows one view over a Watch stream of its own, so that a large value crosses the wire once and
/// then only its changes do. It asks for each frame, and so costs the daemon nothing between reads.
/// Any thread may call it.
class WatchedView {
 public:
  using Clock = std::chrono::steady_clock;

  WatchedView(const client::Client& client, const v1::View& view);

  /// Whether `read` takes this view, which it does if only the selector differs from the first.
  [[nodiscard]] bool can_become(const v1::View& view) const;
  /// Brings the copy up to the present and hands it to `use`. Once this has thrown
  /// `client::CallError`, it throws the same error every time.
  void read(const v1::View& view, const std::function<void(const ViewCopy&)>& use);
  /// Ends the stream, and a `read` that waits for it.
  void cancel() { stream_->cancel(); }
  /// When the stream was opened or last gave a response.
  [[nodiscard]] Clock::time_point last_active() const { return last_active_; }

 private:
  void catch_up(const v1::View& view);
  void require_room(std::size_t added_bytes);

  const v1::View first_view_;
  const std::unique_ptr<client::WatchStream> stream_;
  std::atomic<Clock::time_point> last_active_ = Clock::now();

  std::mutex mutex_;
  v1::View view_;
  std::uint64_t requests_sent_ = 1;
  ViewCopy copy_;
  /// At least the copy's size on the wire.
  std::size_t bytes_ = 0;
  std::optional<client::CallError> failure_;
};

}  // namespace orrery::cli::inspector
