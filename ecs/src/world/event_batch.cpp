#include "world/event_batch.hpp"

#include <algorithm>
#include <new>

#include "orrery/events.hpp"
#include "schema/bulk_digest.hpp"
#include "storage/write_digest.hpp"

namespace orrery::detail {

EventBatch::~EventBatch() {
  // Pending receipts are completed, so that no thread waits for a tick that will never come.
  complete_receipts([](const Tracked&) { return true; });
  clear();
  free_records();
}

std::size_t EventBatch::bytes(std::size_t index) const {
  const Layout& layout = type_.layout();
  // Which events the backlog drops is a result, so this does not follow the size of a State.
  constexpr std::size_t overhead = 16;
  return layout.size() + layout.owned_bytes(record(index)) + overhead + reason(index).size();
}

void EventBatch::push(const void* event, const EventOrigin& origin,
                      std::shared_ptr<ReceiptState> receipt) {
  reserve(size() + 1);
  type_.layout().copy(record(size()), event);
  if (receipt) tracked_.push_back({size(), std::move(receipt)});
  states_.push_back({.origin = origin});
}

void EventBatch::pop(std::string_view why) {
  const std::size_t last = size() - 1;
  if (Tracked* const tracked = find_tracked(last)) {
    reject(last, Verdict::Outcome::failed, why);
    complete(*tracked);
    tracked_.pop_back();
  }
  type_.layout().destroy(record(last));
  states_.pop_back();
}

void EventBatch::take_from(EventBatch& other, std::size_t first) {
  reserve(size() + other.size() - first);
  for (Tracked& tracked : other.tracked_) {
    tracked.index += size() - first;
    tracked_.push_back(std::move(tracked));
  }
  for (std::size_t i = first; i < other.size(); ++i) {
    type_.layout().move(record(size()), other.record(i));
    states_.emplace_back(other.states_[i]).reason_at = reasons_.size();
    reasons_ += other.reason(i);
  }
  other.clear();
}

void EventBatch::remove(std::span<const std::size_t> indices, std::string_view why) {
  if (indices.empty()) return;
  const auto goes = [&](const Tracked& tracked) {
    return std::ranges::binary_search(indices, tracked.index);
  };
  for (const Tracked& tracked : tracked_) {
    if (goes(tracked)) reject(tracked.index, Verdict::Outcome::failed, why);
  }
  complete_receipts(goes);
  for (Tracked& tracked : tracked_) {
    tracked.index -= std::ranges::lower_bound(indices, tracked.index) - indices.begin();
  }
  std::size_t removed = 0;
  for (std::size_t i = indices[0]; i < size(); ++i) {
    if (removed < indices.size() && indices[removed] == i) {
      ++removed;
    } else {
      type_.layout().move(record(i - removed), record(i));
      states_[i - removed] = states_[i];
    }
    type_.layout().destroy(record(i));
  }
  states_.resize(size() - removed);
}

void EventBatch::clear() {
  const Layout& layout = type_.layout();
  for (std::size_t i = 0; layout.owns_memory() && i < size(); ++i) layout.destroy(record(i));
  states_.clear();
  reasons_.clear();
  tracked_.clear();
}

void EventBatch::reject(std::size_t index, Verdict::Outcome outcome, std::string_view why) {
  if (rejection(index)) return;
  states_[index] = {reasons_.size(), static_cast<std::uint32_t>(why.size()), outcome,
                    origin(index)};
  reasons_ += why;
  if (Tracked* tracked = find_tracked(index)) {
    if (outcome == Verdict::Outcome::failed) tracked->reply.reset();
    tracked->receipt->cancel(reason(index));
  }
}

void EventBatch::reply(std::size_t index, const void* value) {
  if (Tracked* tracked = find_tracked(index)) tracked->reply.emplace(*type_.reply(), value);
}

void EventBatch::complete(Tracked& tracked) const {
  const auto otherwise = tracked.read ? Verdict::Outcome::accepted : Verdict::Outcome::unread;
  tracked.receipt->complete({rejection(tracked.index).value_or(otherwise),
                             std::string(reason(tracked.index)), std::move(tracked.reply)});
  tracked.receipt.reset();
}

EventBatch::Tracked* EventBatch::find_tracked(std::size_t index) {
  if (index < tracked_.size() && tracked_[index].index == index) return &tracked_[index];
  const auto found = std::ranges::lower_bound(tracked_, index, {}, &Tracked::index);
  return found != tracked_.end() && found->index == index ? &*found : nullptr;
}

void EventBatch::reserve(std::size_t count) {
  if (count <= capacity_) return;
  const Layout& layout = type_.layout();
  const std::size_t capacity = std::max(count, 2 * capacity_);
  auto* const records = static_cast<std::byte*>(
      ::operator new(capacity * layout.size(), std::align_val_t{layout.alignment()}));
  for (std::size_t i = 0; i < size(); ++i) {
    layout.move(records + i * layout.size(), record(i));
    layout.destroy(record(i));
  }
  free_records();
  records_ = records;
  capacity_ = capacity;
}

void EventBatch::free_records() {
  ::operator delete(records_, std::align_val_t{type_.layout().alignment()});
}

Entity EventRef::sender() const { return batch->origin(index).sender; }
bool EventRef::cancelled() const { return batch->rejection(index).has_value(); }
std::string_view EventRef::reason() const { return batch->reason(index); }

// The checksum counts events from the batch's end, since its start depends on the slowest reader.
void EventRef::cancel(std::string_view reason) const {
  if (WriteDigest* const writes = current_write_digest) {
    writes->add(WriteDigest::Op::cancel, batch->size() - index, &batch->type(),
                digest_bytes(std::as_bytes(std::span(reason))));
  }
  batch->reject(index, Verdict::Outcome::cancelled, reason);
}

void EventRef::reply(const void* value) const {
  digest_write(WriteDigest::Op::reply, batch->size() - index, *batch->type().reply(), value);
  batch->reply(index, value);
}

}  // namespace orrery::detail
