#pragma once

#include <fmt/core.h>

#include <atomic>
#include <mutex>
#include <set>
#include <span>

#include "base/status.hpp"
#include "views/frame_queue.hpp"
#include "views/interest_manager.hpp"
#include "views/shared_resources.hpp"
#include "views/shared_values.hpp"

namespace orrery::server {

/// Copies the current contents of the frames' views, on all workers.
class FrameCapture {
 public:
  struct PendingFrame {
    /// The caller fills in the frame's views, and `capture` adds their copies.
    Frame frame;
    /// The size of the views' copies so far.
    std::atomic<std::size_t> bytes = 0;
    /// The last sweep result that was counted in the frame's size.
    const SweepResult* result = nullptr;
    /// The shared values that `bytes` counts.
    std::set<const SharedValue*> charged;
    std::mutex charged_mutex;
    /// The thread that sets this flag also sets `failure`.
    std::atomic<bool> failed = false;
    Status failure;
  };

  FrameCapture(const StateMachine& state, const Limits& limits, Budget& responses)
      : state_(state),
        limits_(limits),
        responses_(responses),
        manager_(state, responses),
        resources_(state),
        values_(state, responses) {}

  /// A frame that would exceed a limit fails, without affecting the others.
  void capture(std::span<PendingFrame> frames) {
    std::vector<const View*> views;
    std::vector<std::pair<PendingFrame*, Frame::Content*>> targets;
    const CaptureContext context{state_.world(), responses_, &values_};
    resources_.forget_unused();
    values_.forget_unused();
    for (PendingFrame& pending : frames) {
      fail_on_error({&pending, 1}, [&] { prepare(context, pending); });
      for (Frame::Content& content : pending.frame.views) {
        views.push_back(content.open.view.get());
        targets.emplace_back(&pending, &content);
      }
    }
    const auto wants = [&](std::size_t view) { return !targets[view].first->failed; };
    const auto copy_now = [&](std::size_t view, const auto& capture) {
      PendingFrame& pending = *targets[view].first;
      fail_on_error({&pending, 1}, [&] {
        QueryCopy& copy = targets[view].second->copy = capture(views[view]->read);
        capture_relations(context, views[view]->read, copy);
        charge(pending, copy);
      });
    };
    const auto found = [&](std::size_t view, std::vector<Entity> entities) {
      copy_now(view, [&](const QueryRead& read) {
        return capture_entities(context, std::move(entities), read);
      });
    };
    const auto swept = [&](std::size_t view, const SweepResult& result, std::size_t query) {
      copy_now(view,
               [&](const QueryRead& read) { return capture_swept(context, result, query, read); });
    };
    const auto deferred = [&](std::size_t view, const std::shared_ptr<const SweepResult>& result,
                              std::size_t query) {
      PendingFrame& pending = *targets[view].first;
      Frame::Content& content = *targets[view].second;
      if (std::exchange(pending.result, result.get()) != result.get())
        pending.frame.bytes += result->bytes();
      content.materialize = [context, result, query, open = content.open] {
        return capture_swept(context, *result, query, open.view->read);
      };
      fail_on_error({&pending, 1}, [&] {
        charge(pending, result->count(query) * fixed_row_bytes(views[view]->read.projection));
      });
    };
    fail_on_error(frames, [&] { manager_.find(views, {wants, found, swept, deferred}); });
  }

 private:
  /// Adds the frame's resources, and charges for the ids that its views name, dead or alive.
  void prepare(const CaptureContext& context, PendingFrame& pending) {
    std::set<const QueryCopy*> charged;
    for (Frame::Content& content : pending.frame.views) {
      const View& view = *content.open.view;
      if (const auto& ids = view.read.selector.entities) {
        charge(pending, ids->size() * sizeof(Entity));
      }
      for (const ComponentFields& resource : view.resources) {
        const auto& copy = content.resources.emplace_back(resources_.copy_of(context, resource));
        if (charged.insert(copy.get()).second) charge(pending, *copy);
      }
    }
  }

  /// Any exception, even out of memory, fails these frames' streams and does not stop the world.
  template <class Work>
  static void fail_on_error(std::span<PendingFrame> frames, Work work) {
    try {
      work();
    } catch (const std::exception&) {
      for (PendingFrame& pending : frames) {
        if (!pending.failed.exchange(true)) pending.failure = current_status();
      }
    }
  }

  /// A shared value counts once in a frame, however many of its views hold it.
  void charge(PendingFrame& pending, const QueryCopy& copy) const {
    std::size_t bytes = copy.memory_bytes();
    for (const auto* tables : {&copy.tables, &copy.relations}) {
      for (const QueryCopy::Table& table : *tables) {
        for (const auto& [column, values] : table.shared) {
          const std::lock_guard lock(pending.charged_mutex);
          for (const auto& value : values) {
            if (value && pending.charged.insert(value.get()).second) bytes += value->bytes();
          }
        }
      }
    }
    charge(pending, bytes);
  }

  void charge(PendingFrame& pending, std::size_t bytes) const {
    pending.bytes += bytes;
    if (pending.bytes <= limits_.frame_bytes) return;
    throw StatusError(
        Code::resource_exhausted,
        fmt::format("the stream's views hold over {} bytes (limits.frame_bytes); narrow "
                    "them, or share them among more streams",
                    limits_.frame_bytes));
  }

  const StateMachine& state_;
  const Limits& limits_;
  Budget& responses_;
  InterestManager manager_;
  SharedResources resources_;
  SharedValues values_;
};

}  // namespace orrery::server
