#include "grpc/call_link.hpp"

#include <utility>

namespace orrery::server {

void CallLink::listen(Listener listener) {
  std::unique_lock lock(mutex_);
  listener_ = std::move(listener);
  report_close(lock);
}

void CallLink::receive(std::string message) {
  std::unique_lock lock(mutex_);
  if (closed_) return;
  delivering_ = true;
  lock.unlock();
  listener_.message(std::move(message));
  lock.lock();
  delivering_ = false;
  report_close(lock);
}

void CallLink::send(std::string message) {
  std::unique_lock lock(mutex_);
  if (closed_) return;
  queue_.push_back(std::move(message));
  if (std::exchange(writing_, true)) return;
  lock.unlock();
  write_next();
}

void CallLink::close(Status why) {
  std::unique_lock lock(mutex_);
  if (closed_) return;
  closed_ = std::move(why);
  const bool idle = !std::exchange(writing_, true);
  // The listener may hold the last reference to the link.
  const std::shared_ptr<CallLink> alive = shared_from_this();
  report_close(lock);
  if (idle) write_next();
}

void CallLink::write_next() {
  std::unique_lock lock(mutex_);
  if (queue_.empty()) {
    writing_ = false;
    const std::optional<Status> closed = closed_;
    lock.unlock();
    if (closed) call_->finish(*closed);
    return;
  }
  std::string message = std::move(queue_.front());
  queue_.pop_front();
  lock.unlock();
  call_->write(std::move(message), [self = shared_from_this()] { self->write_next(); });
}

void CallLink::report_close(std::unique_lock<std::mutex>& lock) {
  if (!closed_ || delivering_ || !listener_.closed) return lock.unlock();
  const Listener listener = std::exchange(listener_, {});
  const Status why = *closed_;
  lock.unlock();
  listener.closed(why);
}

}  // namespace orrery::server
