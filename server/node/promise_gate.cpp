#include "node/promise_gate.hpp"

#include <algorithm>
#include <utility>
#include <vector>

namespace orrery::server {

void PromiseGate::want(std::uint64_t revision) {
  const std::lock_guard lock(mutex_);
  revisions_.wanted = std::max(revisions_.wanted, revision);
}

void PromiseGate::when_promised(std::uint64_t revision, Waiter waiter) {
  std::unique_lock lock(mutex_);
  if (revision > revisions_.promised && refusal_.ok()) {
    waiters_.emplace(revision, std::move(waiter));
    return;
  }
  const Status status = revision > revisions_.promised ? refusal_ : Status();
  lock.unlock();
  waiter(status);
}

void PromiseGate::mark_synced(std::uint64_t revision) {
  std::unique_lock lock(mutex_);
  revisions_.synced = std::max(revisions_.synced, revision);
  advance(lock);
}

void PromiseGate::limit_to(std::uint64_t revision) {
  std::unique_lock lock(mutex_);
  limit_ = revision;
  advance(lock);
}

void PromiseGate::advance(std::unique_lock<std::mutex>& lock) {
  const std::uint64_t promised = std::min(revisions_.synced, limit_);
  if (promised <= revisions_.promised) return;
  revisions_.promised = promised;
  std::vector<Waiter> due;
  while (!waiters_.empty() && waiters_.begin()->first <= promised) {
    due.push_back(std::move(waiters_.extract(waiters_.begin()).mapped()));
  }
  lock.unlock();
  on_promised_(promised);
  for (const Waiter& waiter : due) waiter({});
}

void PromiseGate::set_refusal(const Status& status) {
  std::unique_lock lock(mutex_);
  refusal_ = status;
  if (status.ok()) return;
  const auto waiters = std::exchange(waiters_, {});
  lock.unlock();
  for (const auto& [revision, waiter] : waiters) waiter(status);
}

Status PromiseGate::refusal() const {
  const std::lock_guard lock(mutex_);
  return refusal_;
}

PromiseGate::Revisions PromiseGate::revisions() const {
  const std::lock_guard lock(mutex_);
  return revisions_;
}

}  // namespace orrery::server
