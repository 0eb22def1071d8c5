#pragma once

#include <grpcpp/alarm.h>
#include <grpcpp/channel.h>
#include <grpcpp/generic/generic_stub.h>

#include <deque>
#include <mutex>
#include <optional>

#include "base/link.hpp"
#include "grpc/dialer_options.hpp"

namespace orrery::server {

/// The end of a link that made the call. Its owner calls `start` once, hands each event of the
/// queue to `complete` on one thread, and keeps the link until that returns it.
class DialedLink final : public Link, public std::enable_shared_from_this<DialedLink> {
 public:
  struct Connection {
    std::shared_ptr<grpc::Channel> channel;
    std::string token;
  };
  /// It may block. If it throws `std::runtime_error`, the link closes without a call.
  using Connect = std::function<Connection()>;

  /// The queue and the options must last until the link's last event.
  DialedLink(grpc::CompletionQueue& queue, const DialerOptions& options, Listener listener)
      : queue_(queue), options_(options), listener_(std::move(listener)) {}

  /// Has the queue's thread connect and make the call.
  void start(Connect connect);
  /// Calls the listener. Returns the event's link if that was its last event, or else null.
  static std::shared_ptr<DialedLink> complete(void* tag, bool ok);

  void send(std::string message) override;
  void close(Status why) override;

 private:
  struct Tag {
    DialedLink* link;
    void (DialedLink::*handle)(bool ok);
  };

  void on_due(bool ok);
  void on_started(bool ok);
  void on_read(bool ok);
  void on_written(bool ok);
  void on_finished(bool ok);
  void call(const Connection& connection);
  /// Starts the next write, or asks for the status once the call has ended. It needs the lock.
  void advance();
  [[nodiscard]] Status outcome() const;

  grpc::CompletionQueue& queue_;
  const DialerOptions& options_;
  Listener listener_;
  Connect connect_;
  Tag due_{this, &DialedLink::on_due};
  Tag started_{this, &DialedLink::on_started};
  Tag read_{this, &DialedLink::on_read};
  Tag written_{this, &DialedLink::on_written};
  Tag finished_{this, &DialedLink::on_finished};
  grpc::ByteBuffer incoming_;
  grpc::Status status_;
  bool ended_ = false;

  std::mutex mutex_;
  /// They are dropped when the call ends, which closes the connection.
  std::optional<grpc::ClientContext> context_;
  std::unique_ptr<grpc::GenericClientAsyncReaderWriter> call_;
  /// Takes the link to the queue's thread.
  std::optional<grpc::Alarm> alarm_;
  std::deque<std::string> outgoing_;
  /// Why this end closed the link.
  std::optional<Status> closed_;
  bool connected_ = false;
  /// The call's start and its finish count as writes, since neither may overlap one.
  bool writing_ = true;
  bool read_all_ = false;
};

}  // namespace orrery::server
