#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <future>
#include <stdexcept>
#include <utility>

#include "client/client.hpp"

namespace orrery::load {

/// Passes each response of a stream to a callback, on its own thread, until it is destroyed.
template <class Response>
class StreamReader {
 public:
  /// Returns once the subscription is live, which its first response shows.
  StreamReader(client::StreamPtr<Response> stream, std::function<void(const Response&)> handle)
      : stream_(std::move(stream)) {
    if (read()) handle(response_);
    reading_ = std::async(std::launch::async, [this, handle = std::move(handle)] {
      while (read()) handle(response_);
    });
  }
  StreamReader(const StreamReader&) = delete;
  StreamReader& operator=(const StreamReader&) = delete;
  ~StreamReader() {
    stopping_ = true;
    stream_->cancel();
  }

  /// Rethrows the error that ended the stream, if there was one.
  void check() const {
    if (reading_.wait_for(std::chrono::seconds(0)) == std::future_status::ready) reading_.get();
  }

 private:
  /// Returns false once the destructor has cancelled the stream. Any other ending is an error.
  bool read() {
    if (stream_->read(response_)) return true;
    if (stopping_) return false;
    throw std::runtime_error("the daemon ended a stream and gave no reason");
  }

  client::StreamPtr<Response> stream_;
  Response response_;
  std::atomic<bool> stopping_ = false;
  // This member is last, so that its thread is joined before the stream is destroyed.
  std::shared_future<void> reading_;
};

}  // namespace orrery::load
