#pragma once

#include <chrono>
#include <functional>
#include <future>
#include <stdexcept>
#include <utility>

#include "client/client.hpp"

namespace orrery::load {

/// Hands a subscription's responses to a function, on a thread of its own, until destroyed.
template <class Response>
class StreamReader {
 public:
  /// Returns once the subscription is live, which its first response shows.
  StreamReader(client::StreamPtr<Response> stream, std::function<void(const Response&)> handle)
      : stream_(std::move(stream)) {
    handle(next());
    reading_ = std::async(std::launch::async, [this, handle = std::move(handle)] {
      while (true) handle(next());
    });
  }
  StreamReader(const StreamReader&) = delete;
  StreamReader& operator=(const StreamReader&) = delete;
  ~StreamReader() { stream_->cancel(); }

  /// Throws what ended the stream, if something has.
  void check() const {
    if (reading_.wait_for(std::chrono::seconds(0)) == std::future_status::ready) reading_.get();
  }

 private:
  const Response& next() {
    if (!stream_->read(response_))
      throw std::runtime_error("the daemon ended a stream and gave no reason");
    return response_;
  }

  client::StreamPtr<Response> stream_;
  Response response_;
  // Last, so that its destructor joins the thread while the stream still exists.
  std::shared_future<void> reading_;
};

}  // namespace orrery::load
