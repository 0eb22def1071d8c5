#include "node/promise_queue.hpp"

#include "node/node.hpp"

namespace orrery::server {

void PromiseQueue::add(std::function<void()> keep) {
  promises_.push_back({node_.state().stamp().revision, std::move(keep)});
  needs_flush_ = true;
}

void PromiseQueue::flush() {
  if (!std::exchange(needs_flush_, false)) return;
  node_.when_durable([this, &inbox = node_.inbox()](const Status& status, const Stamp& durable) {
    if (status.ok()) inbox.push([this, revision = durable.revision] { keep_through(revision); });
  });
}

void PromiseQueue::on_second() {
  needs_flush_ = !promises_.empty();
  flush();
}

void PromiseQueue::keep_through(std::uint64_t revision) {
  while (!promises_.empty() && promises_.front().revision <= revision) {
    const std::function<void()> keep = std::move(promises_.front().keep);
    promises_.pop_front();
    keep();
  }
}

}  // namespace orrery::server
