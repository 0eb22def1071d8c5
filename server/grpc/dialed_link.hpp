#pragma once

#include <grpcpp/alarm.h>
#include <grpcpp/channel.h>
#include <grpcpp/generic/generic_stub.h>

#include <deque>
#include <mutex>
#include <optional>

#include "base/link.hpp"
#include "grpc/standby_credentials.hpp"

namespace orrery::server {

/// The standby's end of a Follow call. Its owner calls `start` or `refuse` once, hands each event
/// of the queue to `complete`, and keeps the link until that returns it.
class DialedLink final : public Link, public std::enable_shared_from_this<DialedLink> {
 public:
  DialedLink(grpc::CompletionQueue& queue, Listener listener)
      : queue_(queue), listener_(std::move(listener)) {}

  void start(const std::shared_ptr<grpc::Channel>& channel, const StandbyCredentials& credentials);
  /// Closes the link without a call.
  void refuse(Status why);
  /// Calls the listener. Returns the event's link if that was its last event, or else null.
  static std::shared_ptr<DialedLink> complete(void* tag, bool ok);

  void send(std::string message) override;
  void close(Status why) override;

 private:
  struct Tag {
    DialedLink* link;
    void (DialedLink::*handle)(bool ok);
  };

  void on_started(bool ok);
  void on_read(bool ok);
  void on_written(bool ok);
  void on_finished(bool ok);
  /// Starts the next write, or asks for the status once the call has ended. It needs the lock.
  void advance();
  [[nodiscard]] Status outcome() const;

  grpc::CompletionQueue& queue_;
  Listener listener_;
  Tag started_{this, &DialedLink::on_started};
  Tag read_{this, &DialedLink::on_read};
  Tag written_{this, &DialedLink::on_written};
  Tag finished_{this, &DialedLink::on_finished};
  grpc::ByteBuffer incoming_;
  grpc::Status status_;

  std::mutex mutex_;
  /// They are dropped when the call ends, which closes the connection.
  std::optional<grpc::ClientContext> context_;
  std::unique_ptr<grpc::GenericClientAsyncReaderWriter> call_;
  std::optional<grpc::Alarm> refusal_;
  std::deque<std::string> outgoing_;
  /// Why this end closed the link.
  std::optional<Status> closed_;
  bool uses_tls_ = false;
  bool connected_ = false;
  /// The call's start and its finish count as writes, since neither may overlap one.
  bool writing_ = true;
  bool read_all_ = false;
};

}  // namespace orrery::server
