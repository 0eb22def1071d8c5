#include "grpc/dialed_link.hpp"

#include <utility>

#include "grpc/byte_buffer.hpp"
#include "grpc/leader_trailer.hpp"

namespace orrery::server {

void DialedLink::start(const std::shared_ptr<grpc::Channel>& channel,
                       const StandbyCredentials& credentials) {
  const std::lock_guard lock(mutex_);
  uses_tls_ = credentials.uses_tls();
  context_.emplace();
  if (!credentials.token.empty()) {
    context_->AddMetadata("authorization", "Bearer " + credentials.token);
  }
  call_ = grpc::GenericStub(channel).PrepareCall(&*context_, "/orrery.v1.ReplicationService/Follow",
                                                 &queue_);
  call_->StartCall(&started_);
}

void DialedLink::refuse(Status why) {
  const std::lock_guard lock(mutex_);
  closed_ = std::move(why);
  refusal_.emplace().Set(&queue_, gpr_inf_past(GPR_CLOCK_MONOTONIC), &finished_);
}

std::shared_ptr<DialedLink> DialedLink::complete(void* tag, bool ok) {
  const auto [link, handle] = *static_cast<const Tag*>(tag);
  (link->*handle)(ok);
  return tag == &link->finished_ ? link->shared_from_this() : nullptr;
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
  call_.reset();
  context_.reset();
  refusal_.reset();
  lock.unlock();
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
    status.message = "the leader refuses this daemon's --cluster-token-file: " + status.message;
  } else if (uses_tls_ && (mentions("andshake") || mentions("certificate"))) {
    status.message =
        "the leader's certificate was not verified against --cluster-ca, or it has "
        "none: " +
        status.message;
  } else if (!connected_ && (mentions("Socket closed") || mentions("reset by peer"))) {
    status.message += uses_tls_ ? "; a leader with --tls-client-ca must trust this --tls-cert"
                                : "; a leader with --tls-cert needs --cluster-ca here";
  }
  return status;
}

}  // namespace orrery::server
