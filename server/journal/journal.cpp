#include "journal/journal.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <system_error>

#include "base/call.hpp"
#include "base/clock.hpp"
#include "base/log.hpp"

namespace orrery::server {
namespace {

/// Segments are bounded because a replay holds a whole one in memory.
constexpr std::uint64_t full_segment_bytes = 64 * mebibyte;

Status journal_failed(const std::string& why) {
  return {Code::unavailable,
          fmt::format("the journal cannot be written: {}; mend that, then call Resume", why)};
}

}  // namespace

std::uint64_t memory_of(const Record& record) {
  std::uint64_t bytes = sizeof(Record) + record.writer_tags.size() * sizeof(std::uint32_t);
  if (const auto* write = std::get_if<Record::Write>(&record.cause)) {
    bytes += sizeof(Request) + (*write)->message.size();
  } else if (const auto* batch = std::get_if<Record::Players>(&record.cause)) {
    for (const PlayerBatch::Entry& entry : (*batch)->entries) bytes += entry_bytes(entry);
  } else if (const auto* messages = std::get_if<Record::Messages>(&record.cause)) {
    for (const MessageBatch::Entry& entry : (*messages)->entries) bytes += entry_bytes(entry);
  }
  return bytes;
}

std::string note_disk_error(const std::exception& error, Metrics& metrics) {
  if (const auto* io_error = dynamic_cast<const std::system_error*>(&error)) {
    const char* const name = strerrorname_np(io_error->code().value());
    ++metrics.disk_errors.with({name == nullptr ? "unknown" : name});
  }
  return dynamic_cast<const std::bad_alloc*>(&error) == nullptr ? error.what() : "out of memory";
}

Journal::Journal(Disk& disk, RecoveryFiles& files, Manifest& manifest, const Limits& limits,
                 Metrics& metrics, Threads::Post flush_thread, Listener listener)
    : disk_(disk),
      files_(files),
      manifest_(manifest),
      metrics_(metrics),
      flush_thread_(std::move(flush_thread)),
      listener_(std::move(listener)),
      budget_(metrics.unsynced_bytes, limits.unsynced_bytes, "writes that wait for the disk",
              "limits.unsynced_bytes") {}

void Journal::start_after(std::uint64_t revision) {
  const std::lock_guard lock(mutex_);
  appended_ = synced_ = revision;
}

void Journal::append(Record record, bool urgent) {
  std::unique_lock lock(mutex_);
  leases_.push_back(budget_.overdraw(memory_of(record)));
  appended_ = record.stamp.revision;
  if (record.is<Record::Migration>()) cuts_.insert(appended_);
  queue_.push_back(std::move(record));
  if (urgent) request_flush(lock);
}

void Journal::cut() {
  const std::lock_guard lock(mutex_);
  cuts_.insert(appended_ + 1);
}

void Journal::when_synced(std::uint64_t revision, Waiter waiter) {
  std::unique_lock lock(mutex_);
  if (revision > synced_ && failure_.empty()) {
    waiters_.emplace(revision, std::pair(std::move(waiter), budget_.overdraw(call_bytes)));
    return request_flush(lock);
  }
  const Status status = revision > synced_ ? journal_failed(failure_) : Status();
  lock.unlock();
  waiter(status);
}

void Journal::request_flush(std::unique_lock<std::mutex>& lock) {
  if (std::exchange(flush_requested_, true)) return;
  lock.unlock();
  flush_thread_([this] { flush(); });
}

void Journal::flush() {
  const std::lock_guard disk_lock(disk_mutex_);
  {
    const std::lock_guard lock(mutex_);
    flush_requested_ = false;
    if (!failure_.empty()) return;
  }
  const std::string why = write_batch();
  if (!why.empty()) fail(why);
}

Status Journal::repair(const std::function<void()>& first) {
  return end_failure([&] {
    disk_.sync();
    first();
    return write_batch();
  });
}

Status Journal::restart_after(const Stamp& last, const std::function<void()>& write_snapshot) {
  return end_failure([&] {
    write_snapshot();
    batch_.clear();
    segment_.reset();
    {
      const std::lock_guard lock(mutex_);
      queue_.clear();
      leases_.clear();
      cuts_.clear();
      synced_ = last.revision;
    }
    listener_.synced(last);
    return std::string();
  });
}

Status Journal::end_failure(const std::function<std::string()>& attempt) {
  const std::lock_guard disk_lock(disk_mutex_);
  if (failure().empty()) return {};
  std::string why;
  try {
    why = attempt();
  } catch (const std::exception& error) {
    why = error.what();
  }
  const std::lock_guard lock(mutex_);
  failure_ = why;
  metrics_.journal_failed = !why.empty();
  if (!why.empty()) return journal_failed(why);
  log::write(log::Level::info, "the journal is written again");
  return {};
}

void Journal::fail(const std::string& why) {
  std::unique_lock lock(mutex_);
  failure_ = why;
  metrics_.journal_failed = true;
  const auto waiters = std::exchange(waiters_, {});
  lock.unlock();
  log::write(log::Level::error, "the journal cannot be written, so the world is paused",
             {{"error", why}, {"next", "mend that, then call Resume"}});
  listener_.failed(journal_failed(why));
  for (const auto& [revision, waiter] : waiters) waiter.first(journal_failed(why));
}

std::string Journal::write_batch() {
  {
    const std::lock_guard lock(mutex_);
    std::ranges::move(queue_, std::back_inserter(batch_));
    queue_.clear();
  }
  try {
    files_.require_intact();
    while (!batch_.empty()) write_run(next_run());
    return {};
  } catch (const std::exception& error) {
    segment_.reset();
    return note_disk_error(error, metrics_);
  }
}

// Counts the leading records that share a segment, and closes the open one if they need a new one.
std::size_t Journal::next_run() {
  const std::lock_guard lock(mutex_);
  const Stamp& first = batch_[0].stamp;
  const bool cut = cuts_.erase(first.revision) != 0;
  if (segment_ &&
      (cut || segment_->timeline() != first.timeline || segment_->size() >= full_segment_bytes)) {
    segment_.reset();
  }
  const auto ends_run = [&](const Record& record) {
    return cuts_.contains(record.stamp.revision) || record.stamp.timeline != first.timeline;
  };
  return std::ranges::find_if(batch_, ends_run) - batch_.begin();
}

void Journal::write_run(std::size_t count) {
  const std::span<const Record> run = std::span(batch_).first(count);
  const Time start = Time::clock::now();
  const std::uint64_t size_before = segment_ ? segment_->size() : 0;
  if (!segment_) manifest_.add(segment_name(run[0].stamp.revision));
  segment_ ? segment_->append(run) : static_cast<void>(segment_.emplace(disk_, run));
  metrics_.journal_sync.observe(Time::clock::now() - start);
  written_bytes_ += segment_->size() - size_before;
  metrics_.journal_bytes += segment_->size() - size_before;
  metrics_.data_dir_bytes += segment_->size() - size_before;

  files_.add(segment_->name(), segment_->size());
  files_.require_intact();

  const Stamp synced = run.back().stamp;
  batch_.erase(batch_.begin(), batch_.begin() + std::ssize(run));
  std::vector<Waiter> due;
  {
    const std::lock_guard lock(mutex_);
    synced_ = synced.revision;
    leases_.erase(leases_.begin(), leases_.begin() + std::ssize(run));
    while (!waiters_.empty() && waiters_.begin()->first <= synced_) {
      due.push_back(std::move(waiters_.extract(waiters_.begin()).mapped().first));
    }
  }
  listener_.synced(synced);
  for (const Waiter& waiter : due) waiter({});
}

std::string Journal::failure() const {
  const std::lock_guard lock(mutex_);
  return failure_;
}

void Journal::require_room_for(std::size_t request_bytes) const {
  const std::string why = failure();
  if (!why.empty()) throw StatusError(journal_failed(why));
  budget_.require_room(request_bytes + call_bytes);
}

Status Journal::admit_tick() const {
  std::string why = failure();
  // Writes are refused long before this. Only ticks and players' inputs go on until here.
  if (why.empty() && budget_.used() > 2 * budget_.limit() + 64 * mebibyte) {
    why = "the disk is too far behind (limits.unsynced_bytes)";
  }
  return why.empty() ? Status() : journal_failed(why);
}

std::uint64_t Journal::synced_revision() const {
  const std::lock_guard lock(mutex_);
  return synced_;
}

}  // namespace orrery::server
