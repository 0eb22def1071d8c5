#include "views/frame_capture.hpp"

#include <fmt/core.h>

#include "views/column_batch.hpp"
#include "views/copied_rows.hpp"
#include "views/copy_search.hpp"

namespace orrery::server {
namespace {

using PendingFrame = FrameCapture::PendingFrame;

/// Call it while an exception is being handled.
void fail(PendingFrame& pending) {
  if (!pending.failed.exchange(true)) pending.failure = current_status();
}

/// Any exception, even out of memory, fails the frame's stream and does not stop the world.
template <class Work>
void fail_on_error(PendingFrame& pending, Work work) {
  try {
    work();
  } catch (const std::exception&) {
    fail(pending);
  }
}

}  // namespace

void FrameSize::add(std::size_t bytes, const Limits& limits) {
  bytes_ += bytes;
  if (bytes_ <= limits.frame_bytes) return;
  throw StatusError(
      Code::resource_exhausted,
      fmt::format("the stream's views hold over {} bytes (limits.frame_bytes); narrow "
                  "them, or share them among more streams",
                  limits.frame_bytes));
}

/// Puts what the interest manager finds into the frames of one `capture`.
class FrameCapture::Collector final : public InterestManager::Listener {
 public:
  explicit Collector(FrameCapture& capture)
      : capture_(capture),
        context_{capture.context_.state.world(), capture.context_.budget, &capture.values_} {}

  void add(PendingFrame& pending) {
    const Time start = Time::clock::now();
    fail_on_error(pending, [&] { add_resources(pending); });
    for (Frame::Content& content : pending.frame.views) {
      views_.push_back(content.open.view.get());
      targets_.push_back({&pending, &content});
    }
    pending.work += (Time::clock::now() - start).count();
  }

  [[nodiscard]] std::span<const View* const> views() const { return views_; }
  [[nodiscard]] std::size_t awaited_buffers() const { return awaited_buffers_; }

  [[nodiscard]] bool wants(std::size_t view) const override {
    return !targets_[view].pending->failed;
  }

  void spent(std::size_t view, Duration time) override {
    targets_[view].pending->work += time.count();
  }

  void found(std::size_t view, std::vector<Entity> entities) override {
    copy_now(view, [&](const QueryRead& read) {
      return capture_entities(context_, std::move(entities), read);
    });
  }

  void swept(std::size_t view, const SweepResult& result, std::size_t query) override {
    copy_now(view,
             [&](const QueryRead& read) { return capture_swept(context_, result, query, read); });
  }

  void deferred(std::size_t view, const std::shared_ptr<const SweepResult>& result,
                std::size_t query) override {
    const auto [pending, content] = targets_[view];
    if (std::exchange(pending->counted, result.get()) != result.get()) {
      pending->frame.bytes += result->bytes();
    }
    content->materialize = [context = context_, result, query, open = content->open] {
      return capture_swept(context, *result, query, open.view->read);
    };
    const std::size_t bytes = result->count(query) * fixed_row_bytes(views_[view]->read.projection);
    fail_on_error(*pending, [&] { charge(*targets_[view].pending, bytes); });
  }

  // The size of text and of records is not known until they are copied, so a view of those shares
  // its copy, and with it its failure, only with views that ask for the same.
  void matched(std::span<const std::size_t> views, const Matches& matches) override {
    std::vector<std::size_t> rest(views.begin(), views.end());
    const auto copy_those = [&](const auto& shares) {
      const auto others = std::ranges::partition(
          rest, [&](std::size_t view) { return shares(views_[view]->read); });
      copy_together({rest.begin(), others.begin()}, matches);
      rest.erase(rest.begin(), others.begin());
    };
    copy_those(is_all_in_batches);
    while (!rest.empty()) {
      const QueryRead& first = views_[rest[0]]->read;
      copy_those([&](const QueryRead& read) {
        return read.projection == first.projection && read.relations == first.relations;
      });
    }
  }

  bool matched_around(std::span<const std::size_t> views, std::span<const Sphere> spheres,
                      std::span<const FieldRef> axes, const Matches& matches) override {
    std::vector<ComponentFields> projection;
    for (const FieldRef& axis : axes) merge_projection({{{axis.type, {axis}}}}, projection);
    for (const std::size_t view : views)
      merge_projection(views_[view]->read.projection, projection);
    // The copy may be far larger than the views, and must not be why some stream is ended.
    const Budget& budget = context_.budget;
    if (budget.used() + TableCopy::buffer_bytes(matches, projection) > budget.limit() / 2) {
      return false;
    }
    const auto copy = copy_for(views, matches, std::move(projection));
    if (!copy) return true;
    const auto search = std::make_shared<const CopySearch>(
        copy, std::vector(axes.begin(), axes.end()), views.size());
    for (std::size_t i = 0; i < views.size(); ++i) {
      const std::optional<Region>& region = views_[views[i]]->region;
      if (!region) continue;
      const auto sphere = spheres[i];
      defer(views[i], copy, 0,
            [search, &region = *region, sphere] { return search->find(region, sphere); });
    }
    return true;
  }

 private:
  struct Target {
    PendingFrame* pending;
    Frame::Content* content;
  };

  /// Adds the frame's resources, and charges for the ids that its views name, dead or alive.
  void add_resources(PendingFrame& pending) {
    std::set<const QueryCopy*> charged;
    for (Frame::Content& content : pending.frame.views) {
      const View& view = *content.open.view;
      if (const auto& ids = view.read.selector.entities) {
        charge(pending, ids->size() * sizeof(Entity));
      }
      for (const ComponentFields& resource : view.resources) {
        const auto& copy =
            content.resources.emplace_back(capture_.resources_.copy_of(context_, resource));
        if (charged.insert(copy.get()).second) charge(pending, *copy);
      }
    }
  }

  template <class Capture>
  void copy_now(std::size_t view, const Capture& capture) {
    PendingFrame& pending = *targets_[view].pending;
    fail_on_error(pending, [&] {
      QueryCopy& copy = targets_[view].content->copy = capture(views_[view]->read);
      capture_relations(context_, views_[view]->read, copy);
      charge(pending, copy);
    });
  }

  void copy_together(std::span<const std::size_t> views, const Matches& matches) {
    std::vector<ComponentFields> projection;
    std::vector<std::size_t> sizes;
    for (const std::size_t view : views) {
      const QueryRead& read = views_[view]->read;
      sizes.push_back(TableCopy::buffer_bytes(matches, read.projection));
      PendingFrame& pending = *targets_[view].pending;
      fail_on_error(pending, [&] { charge(pending, sizes.back()); });
      if (wants(view)) merge_projection(types_read_by(read), projection);
    }
    const std::size_t buffered = TableCopy::buffer_bytes(matches, projection);
    const auto copy = copy_for(views, matches, std::move(projection));
    for (std::size_t i = 0; copy && i < views.size(); ++i) {
      PendingFrame& pending = *targets_[views[i]].pending;
      const std::size_t unbuffered = copy->bytes() - buffered;
      fail_on_error(pending, [&] { charge(pending, unbuffered); });
      if (!wants(views[i])) continue;
      defer(views[i], copy, sizes[i] + unbuffered, [copy] { return copy->all_rows(); });
    }
  }

  /// Returns null if the views' frames have failed, or are postponed.
  std::shared_ptr<const TableCopy> copy_for(std::span<const std::size_t> views,
                                            const Matches& matches,
                                            std::vector<ComponentFields> projection) {
    if (std::ranges::none_of(views, [&](std::size_t view) { return wants(view); })) return nullptr;
    try {
      if (auto copy = capture_.context_.copy(matches, std::move(projection))) return copy;
      ++awaited_buffers_;
      for (const std::size_t view : views) targets_[view].pending->postponed = true;
    } catch (const std::exception&) {
      for (const std::size_t view : views) fail(*targets_[view].pending);
    }
    return nullptr;
  }

  /// Leaves the view to an encoder. The frame's size has `charged` bytes for it so far.
  void defer(std::size_t view, const std::shared_ptr<const TableCopy>& copy, std::size_t charged,
             std::function<std::vector<RowRun>()> find_rows) {
    const auto [pending, content] = targets_[view];
    if (std::exchange(pending->counted, copy.get()) != copy.get()) {
      pending->frame.own_bytes += copy->bytes();
    }
    content->materialize = [copy, charged, find_rows = std::move(find_rows), open = content->open,
                            size = pending->size, &limits = capture_.limits_,
                            &budget = context_.budget] {
      QueryCopy made = make_copy(*copy, find_rows(), open.view->read);
      const std::size_t bytes = made.memory_bytes();
      size->add(bytes - std::min(bytes, charged), limits);
      made.leases.push_back(budget.take(bytes));
      return made;
    };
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
    pending.size->add(bytes, capture_.limits_);
  }

  FrameCapture& capture_;
  const CaptureContext context_;
  std::vector<const View*> views_;
  std::vector<Target> targets_;
  std::size_t awaited_buffers_ = 0;
};

std::size_t FrameCapture::capture(std::span<PendingFrame> frames, std::function<void()> on_buffer) {
  context_.retry = std::move(on_buffer);
  resources_.forget_unused();
  values_.forget_unused();
  Collector collector(*this);
  for (PendingFrame& pending : frames) collector.add(pending);
  try {
    manager_.find(collector.views(), collector);
  } catch (const std::exception&) {
    for (PendingFrame& pending : frames) fail(pending);
  }
  return collector.awaited_buffers();
}

}  // namespace orrery::server
