#pragma once

#include <deque>
#include <orrery/host/messages.hpp>

#include "base/limits.hpp"

namespace orrery::server {

/// Bounds the bytes of the messages or the verdicts that one end of a link has on their way.
class Window {
 public:
  static constexpr std::size_t max_bytes = 4 * mebibyte;

  [[nodiscard]] bool full() const { return bytes_ >= max_bytes; }
  /// Adds an entry, which ends with the id `last`.
  void add(host::MessageId last, std::size_t bytes) {
    entries_.push_back({last, bytes});
    bytes_ += bytes;
  }
  void release_through(host::MessageId id) {
    for (; !entries_.empty() && entries_.front().last <= id; entries_.pop_front()) {
      bytes_ -= entries_.front().bytes;
    }
  }

 private:
  struct Entry {
    host::MessageId last;
    std::size_t bytes;
  };

  std::deque<Entry> entries_;
  std::size_t bytes_ = 0;
};

}  // namespace orrery::server
