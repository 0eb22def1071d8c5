#pragma once

#include <cstdint>
#include <deque>
#include <functional>

namespace orrery::server {

class Node;

/// Holds back what may be told to others only once a revision is durable, and then does it in
/// order. Only the tick thread may use it, and it must last as long as the node runs.
class PromiseQueue {
 public:
  explicit PromiseQueue(Node& node) : node_(node) {}

  /// Has `keep` called on the tick thread once the present revision is durable. `flush` must
  /// follow.
  void add(std::function<void()> keep);
  /// Asks for the sync that the promises since the last call need.
  void flush();
  /// A failed journal fails those requests, so they are made again until it has been repaired.
  void on_second();
  void clear() { promises_.clear(); }

 private:
  struct Promise {
    std::uint64_t revision;
    std::function<void()> keep;
  };

  void keep_through(std::uint64_t revision);

  Node& node_;
  std::deque<Promise> promises_;
  bool needs_flush_ = false;
};

}  // namespace orrery::server
