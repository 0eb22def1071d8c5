#pragma once

#include <grpcpp/support/sync_stream.h>

#include <atomic>

#include "client/client.hpp"
#include "client/stream_watchdog.hpp"

namespace orrery::client {

inline void throw_unless_ok(const grpc::Status& status) {
  if (!status.ok()) throw CallError(status.error_code(), status.error_message());
}

/// Implements a Stream on top of one of gRPC's blocking readers.
template <class Response, class Interface = Stream<Response>,
          class Reader = grpc::ClientReader<Response>>
class ReaderStream : public Interface {
 public:
  /// `open(context)` returns the reader of a call to `member`.
  template <class Open>
  ReaderStream(const std::shared_ptr<Members>& members, const ConnectionPtr& member,
               const Open& open)
      : watchdog_(members, member, context_), reader_(open(context_)) {}

  ~ReaderStream() override {
    if (status_) return;
    context_.TryCancel();
    for (Response unread; reader_->Read(&unread);) unread.Clear();
    reader_->Finish();
  }

  bool read(Response& response) override {
    if (!status_) {
      watchdog_.set_waiting(true);
      const bool has_read = reader_->Read(&response);
      watchdog_.set_waiting(false);
      if (has_read) return true;
      status_ = watchdog_.explain(reader_->Finish());
    }
    if (!cancelled_) throw_unless_ok(*status_);
    return false;
  }

  void cancel() override {
    cancelled_ = true;
    context_.TryCancel();
  }

 protected:
  Reader& reader() { return *reader_; }

 private:
  grpc::ClientContext context_;
  StreamWatchdog watchdog_;
  std::unique_ptr<Reader> reader_;
  std::optional<grpc::Status> status_;
  std::atomic<bool> cancelled_ = false;
};

/// Implements WatchStream, which also writes to its call.
class BidirectionalStream final
    : public ReaderStream<v1::WatchResponse, WatchStream,
                          grpc::ClientReaderWriter<v1::WatchRequest, v1::WatchResponse>> {
 public:
  using ReaderStream::ReaderStream;

  void send(const v1::WatchRequest& request) override { reader().Write(request); }
  void close() override { reader().WritesDone(); }
};

}  // namespace orrery::client
