#include "views/stream_set.hpp"

#include <fmt/core.h>

#include <utility>
#include <vector>

namespace orrery::server {

void StreamSet::open(CallPtr call, std::shared_ptr<StreamSource> source) {
  const auto stream = std::make_shared<Stream>();
  stream->call = std::move(call);
  stream->light = source->is_reply() ? &encoders_.small_queries : &encoders_.light;
  stream->bulk = source->is_reply() ? &encoders_.large_reads : &encoders_.bulk;
  stream->source = std::move(source);
  {
    const std::lock_guard lock(mutex_);
    stream->id = next_id_++;
    streams_.emplace(stream->id, stream);
    schedule(stream);
  }
  stream->call->when_ended(
      [this, id = stream->id] { update(id, [](Stream& ended) { ended.ended = true; }); });
}

void StreamSet::wake() {
  if (wake_pending_.exchange(true)) return;
  post(encoders_.light, [this] {
    wake_pending_ = false;
    schedule_all(0);
  });
}

void StreamSet::on_second() { schedule_all(1); }

void StreamSet::drain(Duration timeout) {
  std::unique_lock lock(mutex_);
  drained_.wait_for(lock, timeout, [this] { return tasks_ == 0; });
}

void StreamSet::post(Executor& executor, Executor::Task task) {
  ++tasks_;
  executor.post([this, task = std::move(task)] {
    task();
    if (--tasks_ != 0) return;
    const std::lock_guard lock(mutex_);
    drained_.notify_all();
  });
}

void StreamSet::update(std::uint64_t id, void (*change)(Stream&)) {
  const std::lock_guard lock(mutex_);
  const auto found = streams_.find(id);
  if (found == streams_.end()) return;
  change(*found->second);
  schedule(found->second);
}

// The lock is taken for one stream at a time, since the tick thread needs it to open a stream.
void StreamSet::schedule_all(std::uint64_t seconds_passed) {
  for (std::uint64_t id = 0;; ++id) {
    const std::lock_guard lock(mutex_);
    const auto next = streams_.lower_bound(id);
    if (next == streams_.end()) return;
    id = next->first;
    next->second->seconds_passed += seconds_passed;
    if (next->second->writing) next->second->seconds_unread += seconds_passed;
    if (seconds_passed != 0 || !next->second->writing) schedule(next->second);
  }
}

void StreamSet::schedule(const StreamPtr& stream) {
  stream->needs_another_turn = std::exchange(stream->has_turn, true);
  if (stream->needs_another_turn) return;
  post(*stream->light, [this, stream] { take_turn(stream, /*in_bulk=*/false); });
}

void StreamSet::take_turn(const StreamPtr& stream, bool in_bulk) {
  std::unique_lock lock(mutex_);
  stream->needs_another_turn = false;
  const bool writing = stream->writing;
  const bool ended = stream->ended;
  const std::uint64_t seconds = std::exchange(stream->seconds_passed, 0);
  const std::uint64_t unread = std::exchange(stream->seconds_unread, 0);
  lock.unlock();

  if (ended) stream->source.reset();
  try {
    if (stream->source) age(*stream, seconds, unread);
    if (stream->source && !writing) {
      if (!in_bulk && stream->source->next_copy_bytes() >= Encoders::min_bulk_bytes) {
        return post(*stream->bulk, [this, stream] { take_turn(stream, /*in_bulk=*/true); });
      }
      send_next(*stream);
    }
  } catch (const std::exception&) {
    end(*stream, current_status());
  }

  lock.lock();
  stream->has_turn = false;
  if (!stream->source) {
    streams_.erase(stream->id);
  } else if (stream->needs_another_turn) {
    schedule(stream);
  }
}

void StreamSet::age(Stream& stream, std::uint64_t seconds, std::uint64_t unread) const {
  for (; seconds > 0; --seconds) stream.source->on_second();
  if (unread == 0 || !stream.source->holds_copy()) return;
  stream.stalled_seconds += unread;
  if (stream.stalled_seconds > stall_seconds_) {
    throw StatusError(
        Code::resource_exhausted,
        fmt::format("the client read nothing for {} s (limits.stall_seconds)", stall_seconds_));
  }
}

void StreamSet::send_next(Stream& stream) {
  if (stream.source->exhausted()) return end(stream, {});
  const Time start = Time::clock::now();
  std::optional<std::string> message = stream.source->next();
  if (!message) return;
  busy_.add(Time::clock::now() - start);

  stream.stalled_seconds = 0;
  {
    const std::lock_guard lock(mutex_);
    stream.writing = true;
  }
  stream.call->write(std::move(*message), [this, id = stream.id] {
    update(id, [](Stream& written) {
      written.writing = false;
      written.seconds_unread = 0;
    });
  });
}

void StreamSet::end(Stream& stream, Status status) {
  stream.source.reset();
  stream.call->finish(std::move(status));
}

}  // namespace orrery::server
