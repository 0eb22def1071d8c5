#include "grpc/dialed_link.hpp"

#include <fmt/core.h>

#include <utility>

#include "grpc/byte_buffer.hpp"
#include "grpc/leader_trailer.hpp"

namespace orrery::server {

void DialedLink::start(Connect connect) {
  const std::lock_guard lock(mutex_);
  connect_ = std::move(connect);
  alarm_.emplace().Set(&queue_, gpr_inf_past(GPR_CLOCK_MONOTONIC), &due_);
}

std::shared_ptr<DialedLink> DialedLink::complete(void* tag, bool ok) {
  const auto [link, handle] = *static_cast<const Tag*>(tag);
  (link->*handle)(ok);
  return link->ended_ ? link->shared_from_this() : nullptr;
}

void DialedLink::send(std::string message) {
  const std::lock_guard lock(mutex_);
  if (closed_ || read_all_) return;
  outgoing_.push_back(std::move(message));
  advance();
}

void DialedLink::close(Status why) {
  const std::lock_guard lock(mutex_);
  if (closed_) return;
  closed_ = std::move(why);
  outgoing_.clear();
  if (context_) context_->TryCancel();
}

void DialedLink::on_due(bool /*ok*/) {
  std::unique_lock lock(mutex_);
  alarm_.reset();
  const bool wanted = !closed_;
  lock.unlock();
  try {
    if (wanted) return call(connect_());
  } catch (const std::runtime_error& error) {
    close({Code::failed_precondition, error.what()});
  }
  on_finished(false);
}

void DialedLink::call(const Connection& connection) {
  std::unique_lock lock(mutex_);
  grpc::ClientContext& context = context_.emplace();
  if (!connection.token.empty()) context.AddMetadata("authorization", "Bearer " + connection.token);
  if (closed_) context.TryCancel();
  // Starting the call starts the resolver, which reads files, and `send` must not wait for that.
  lock.unlock();
  call_ = grpc::GenericStub(connection.channel).PrepareCall(&context, options_.method, &queue_);
  call_->StartCall(&started_);
}

void DialedLink::on_started(bool ok) {
  const std::lock_guard lock(mutex_);
  connected_ = ok;
  read_all_ = !ok;
  writing_ = false;
  if (ok) call_->Read(&incoming_, &read_);
  advance();
}

void DialedLink::on_read(bool ok) {
  std::unique_lock lock(mutex_);
  if (!ok) {
    read_all_ = true;
    return advance();
  }
  const bool wanted = !closed_;
  lock.unlock();
  std::string message = take_bytes(incoming_);
  if (wanted) listener_.message(std::move(message));
  call_->Read(&incoming_, &read_);
}

// After a write fails, so does the read, which ends the call.
void DialedLink::on_written(bool /*ok*/) {
  const std::lock_guard lock(mutex_);
  writing_ = false;
  advance();
}

void DialedLink::on_finished(bool /*ok*/) {
  std::unique_lock lock(mutex_);
  if (!closed_) closed_ = outcome();
  const Status why = *closed_;
  outgoing_.clear();
  lock.unlock();
  // No other thread uses these once the link is closed.
  call_.reset();
  context_.reset();
  ended_ = true;
  std::exchange(listener_, {}).closed(why);
}

void DialedLink::advance() {
  if (writing_ || (!read_all_ && outgoing_.empty())) return;
  writing_ = true;
  if (read_all_) return call_->Finish(&status_, &finished_);
  call_->Write(to_buffer(std::move(outgoing_.front())), &written_);
  outgoing_.pop_front();
}

Status DialedLink::outcome() const {
  Status status{static_cast<Code>(status_.error_code()), status_.error_message(),
                read_leader_trailer(*context_)};
  const auto mentions = [&](const char* words) {
    return status.message.find(words) != std::string::npos;
  };
  if (status.code == Code::unauthenticated || status.code == Code::permission_denied) {
    status.message = fmt::format("{} refuses this daemon's {}: {}", options_.peer,
                                 options_.token_flag, status.message);
  } else if (options_.uses_tls() && (mentions("andshake") || mentions("certificate"))) {
    status.message = fmt::format("{}'s certificate was not verified against {}, or it has none: {}",
                                 options_.peer, options_.ca_flag, status.message);
  } else if (!connected_ && (mentions("Socket closed") || mentions("reset by peer"))) {
    status.message +=
        options_.uses_tls()
            ? fmt::format("; if {} has --tls-client-ca, it must trust this --tls-cert",
                          options_.peer)
            : fmt::format("; if {} has --tls-cert, this daemon needs {}", options_.peer,
                          options_.ca_flag);
  }
  return status;
}

}  // namespace orrery::server
