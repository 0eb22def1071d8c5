#pragma once

#include <list>

#include "base/link.hpp"
#include "scheduler.hpp"

namespace orrery::server {

/// Connects processes as TCP does: a partition holds messages back, and only a close loses any.
class SimulatedNetwork {
 public:
  /// What a connection is for.
  enum class Service : std::uint8_t { replication, exchange };

  /// A process. It must last as long as the scheduler runs.
  struct Endpoint {
    std::string address;
    /// A process that has died may run on for a moment, and nothing that it does then counts.
    std::function<bool()> alive;
    std::function<Link::Listener(Service, std::shared_ptr<Link>)> accept;
    /// Sees each message as it leaves.
    std::function<void(Service, const std::string&)> on_send;
  };

  explicit SimulatedNetwork(Scheduler& scheduler) : scheduler_(scheduler) {}

  void listen(const Endpoint& process) { listening_[process.address] = &process; }

  /// Every address that has been listened on or dialled.
  [[nodiscard]] std::vector<std::string> addresses() const {
    std::vector<std::string> all;
    all.reserve(listening_.size());
    for (const auto& [address, process] : listening_) all.push_back(address);
    return all;
  }

  std::shared_ptr<Link> dial(const Endpoint& from, const std::string& to, Service service,
                             Link::Listener listener) {
    End& near = add_end(from.address, to);
    End& far = add_end(to, from.address);
    near.service = far.service = service;
    near.peer = &far;
    far.peer = &near;
    near.owner = &from;
    near.listener = std::move(listener);
    if (from.alive()) near.outgoing.post([this, &far, to] { accept(far, listening_[to]); });
    return near.link();
  }

  /// Holds back what one address sends to another.
  void cut(const std::string& from, const std::string& to, Duration duration) {
    Time& until = cut_until_[{from, to}];
    until = std::max(until, scheduler_.now() + duration);
  }

  /// Closes the process's connections, as its kernel does if the machine stays up.
  void reset_connections_of(const Endpoint& process) {
    for (End& end : ends_) {
      if (end.owner == &process) end.shut(reset_status());
    }
  }

 private:
  struct End final : Link {
    End(Scheduler& scheduler, const Time& cut_until)
        : random(scheduler.random), outgoing(scheduler, 1ms, cut_until) {}

    void send(std::string message) override {
      if (closed || !is_served()) return;
      owner->on_send(service, message);
      outgoing.post([this, message = std::move(message)] {
        if (!peer->closed && peer->is_served()) peer->listener.message(message);
      });
    }
    void close(Status why) override {
      if (is_served()) shut(why);
    }
    void shut(const Status& why) {
      if (closed) return;
      notice_close(why);
      if (random.chance(0.5F)) outgoing.clear();
      outgoing.post([this, why] { peer->notice_close(why); });
    }
    void notice_close(const Status& why) {
      if (!std::exchange(closed, true) && is_served()) listener.closed(why);
    }
    [[nodiscard]] bool is_served() const { return owner != nullptr && owner->alive(); }
    /// The network owns every end.
    std::shared_ptr<Link> link() {
      return {this, [](Link*) {}};
    }

    Random& random;
    TaskQueue outgoing;
    Service service{};
    End* peer = nullptr;
    const Endpoint* owner = nullptr;
    Listener listener;
    bool closed = false;
  };

  static Status reset_status() { return {Code::unavailable, "the connection was reset"}; }

  End& add_end(const std::string& from, const std::string& to) {
    return ends_.emplace_back(scheduler_, cut_until_[{from, to}]);
  }

  /// A machine with no process refuses the connection, or is off and says nothing.
  void accept(End& end, const Endpoint* process) {
    if (process != nullptr && process->alive()) {
      end.owner = process;
      end.listener = process->accept(end.service, end.link());
    } else if (scheduler_.random.chance(0.9F)) {
      end.shut(reset_status());
    }
  }

  Scheduler& scheduler_;
  std::map<std::string, const Endpoint*> listening_;
  std::map<std::pair<std::string, std::string>, Time> cut_until_;
  std::list<End> ends_;
};

}  // namespace orrery::server
