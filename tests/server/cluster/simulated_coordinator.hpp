#pragma once

#include <google/protobuf/util/json_util.h>
#include <orrery/v1/replication.pb.h>

#include "../hive.hpp"
#include "cluster/coordinator.hpp"
#include "simulated_network.hpp"

namespace orrery::server {

/// One linearizable value. A call may be slow, or fail, and one that failed may take effect later.
class SimulatedCoordinator {
 public:
  /// One process's way to it.
  class Client final : public Coordinator {
   public:
    Client(SimulatedCoordinator& server, const SimulatedNetwork::Endpoint& process)
        : server_(server), process_(process) {}

    void read(Done done) override { server_.call(process_, std::nullopt, done); }
    void compare_and_set(Stored stored, Done done) override {
      server_.call(process_, stored, done);
    }

   private:
    SimulatedCoordinator& server_;
    const SimulatedNetwork::Endpoint& process_;
  };

  SimulatedCoordinator(Scheduler& scheduler, Tally& tally) : scheduler_(scheduler), tally_(tally) {}

  void cut_off(const std::string& address, Duration duration) {
    cut_until_[address] = std::max(cut_until_[address], scheduler_.now() + duration);
  }

  [[nodiscard]] const v1::ClusterRecord& record() const { return record_; }
  /// The latest epoch that was raised by a process that lived to see it. One that restarts cannot
  /// know of its earlier compare-and-set, and may follow the old leader until it reads the result.
  [[nodiscard]] std::uint64_t fenced_epoch() const { return fenced_epoch_; }

  /// The share of writes that go wrong. A tenth as many reads do.
  float trouble_rate = 0;
  /// If set, the next write times out, and lands that much later. Its caller stays cut off longer.
  std::optional<Duration> next_write_delay;
  Scheduler::Event on_write;

 private:
  using Stored = Coordinator::Stored;
  using Endpoint = SimulatedNetwork::Endpoint;

  void call(const Endpoint& caller, const std::optional<Stored>& write,
            const Coordinator::Done& done) {
    if (!caller.alive()) return;
    Random& random = scheduler_.random;
    const bool troubled = random.chance(write ? trouble_rate : trouble_rate / 10);
    const bool cut = cut_until_[caller.address] > scheduler_.now();
    if (write && !cut && next_write_delay) {
      const Duration delay = *std::exchange(next_write_delay, std::nullopt);
      cut_off(caller.address, 3 * delay);
      return time_out(caller, done, write, delay);
    }
    if (cut || (troubled && random.chance(0.6F))) {
      const bool lands = !cut && random.chance(0.7F);
      return time_out(caller, done, lands ? write : std::nullopt,
                      scheduler_.up_to(random.chance(0.5F) ? 100ms : 4s));
    }
    const Duration usual = troubled ? 1s : 5ms;
    scheduler_.after(scheduler_.up_to(usual), [=, this, &caller] {
      const bool lost = write && !store(caller, *write);
      answer(caller, scheduler_.up_to(usual), done,
             lost ? Status{Code::aborted, "it has changed"} : Status());
    });
  }

  void time_out(const Endpoint& caller, const Coordinator::Done& done,
                const std::optional<Stored>& write, Duration lands_after) {
    answer(caller, scheduler_.up_to(1s), done, {Code::unavailable, "it timed out"});
    if (!write) return;
    scheduler_.after(lands_after, [this, &caller, stored = *write] {
      if (!store(caller, stored)) return;
      ++tally_[caller.alive() ? "late records" : "late records of dead processes"];
    });
  }

  void answer(const Endpoint& caller, Duration delay, const Coordinator::Done& done,
              const Status& status) {
    scheduler_.after(delay, [&caller, done, status, stored = status.ok() ? stored_ : Stored()] {
      if (caller.alive()) done(status, stored);
    });
  }

  bool store(const Endpoint& caller, const Stored& write) {
    if (write.version != stored_.version) return false;
    stored_ = {std::to_string(++writes_), write.value};
    const std::uint64_t epoch_before = record_.epoch();
    record_.Clear();
    std::ignore = google::protobuf::util::JsonStringToMessage(write.value, &record_);
    if (record_.epoch() > epoch_before && caller.alive()) fenced_epoch_ = record_.epoch();
    std::string listed;
    for (const v1::Peer& peer : record_.in_sync()) listed += " " + peer.address();
    scheduler_.note(fmt::format("the record: epoch {}, leader {}, in sync:{}", record_.epoch(),
                                record_.leader().address(), listed));
    on_write();
    return true;
  }

  Scheduler& scheduler_;
  Tally& tally_;
  Stored stored_;
  v1::ClusterRecord record_;
  std::uint64_t writes_ = 0;
  std::uint64_t fenced_epoch_ = 0;
  std::map<std::string, Time> cut_until_;
};

}  // namespace orrery::server
