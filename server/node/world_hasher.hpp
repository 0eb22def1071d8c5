#pragma once

#include <functional>
#include <vector>

#include "base/budget.hpp"
#include "base/status.hpp"
#include "base/threads.hpp"
#include "state/state_machine.hpp"

namespace orrery::server {

/// Works out the world's hash. Digesting takes several times as long as copying, so a large world
/// goes through the steps of a snapshot, and like that needs memory for one copy at a time:
///
///   read   allocates the memory for a copy
///   tick   copies the plain columns, and digests the rest in place
///   read   digests the copy
///
/// Without that memory, the tick thread digests it all in place. Only the tick thread may use it.
class WorldHasher {
 public:
  /// Is called on the tick thread. The stamp and the hash are valid only if the status is OK.
  using Done = std::function<void(const Status&, const Stamp&, std::uint64_t hash)>;

  WorldHasher(const StateMachine& state, Budget& responses, Threads::Post tick_thread,
              Threads::Post read_threads)
      : state_(state),
        responses_(responses),
        tick_thread_(std::move(tick_thread)),
        read_threads_(std::move(read_threads)) {}

  /// Requests the hash of the present revision or a later one.
  void request(Done done);

 private:
  void begin();
  void capture(const std::shared_ptr<host::Image>& memory);
  /// Runs one of the steps, and falls back on `hash_in_place` if it throws.
  void attempt(const std::function<void()>& step);
  void hash_in_place();
  void finish(const Status& status, const Stamp& stamp, std::uint64_t hash);

  const StateMachine& state_;
  Budget& responses_;
  Threads::Post tick_thread_;
  Threads::Post read_threads_;
  bool busy_ = false;
  /// The callers that wait for the next copy, and for the copy that is being digested.
  std::vector<Done> waiting_;
  std::vector<Done> in_progress_;
};

}  // namespace orrery::server
