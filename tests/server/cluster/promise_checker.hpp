#pragma once

#include "simulated_coordinator.hpp"

namespace orrery::server {

/// Knows all that any member has told its clients, and fails the test when a leader breaks with it.
class PromiseChecker {
 public:
  PromiseChecker(Scheduler& scheduler, const SimulatedCoordinator& coordinator, Tally& tally)
      : scheduler_(scheduler), coordinator_(coordinator), tally_(tally) {}

  /// The newest leader must have what is promised, whoever promises it, and so must all later ones.
  void on_promise(const Stamp& stamp) {
    if (forgotten_timelines_.contains(stamp.timeline)) return;
    const std::uint64_t epoch = coordinator_.record().epoch();
    std::uint64_t& promised = promises_[{epoch, stamp.timeline}];
    if (stamp.revision <= promised) return;
    promised = stamp.revision;
    const auto leader = takeovers_.find(epoch);
    if (leader != takeovers_.end() && leader->second.timelines.back().id != stamp.timeline &&
        leader->second.end_of(stamp.timeline) < stamp.revision) {
      scheduler_.fail(fmt::format("revision {} is promised, and the leader lacks it", promised));
    }
    scheduler_.after({}, after_promise);
  }

  void on_takeover(const std::string& address, const History& history) {
    scheduler_.note(fmt::format("{} leads epoch {} from revision {}", address, history.epoch,
                                history.last_revision));
    if (!takeovers_.emplace(history.epoch, history).second)
      scheduler_.fail("the epoch has two leaders");
    require_promises_in(history);
    const std::string last = std::exchange(last_leader_, address);
    if (!last.empty()) ++tally_[last == address ? "returns of the last leader" : "failovers"];
  }

  /// Takes each write that a leader applies.
  void on_applied(const std::string& address, std::uint64_t epoch, const std::string& request_id,
                  const Stamp& stamp) {
    requests_[request_id].applications.push_back(stamp);
    // A leader that succeeds itself keeps the writes that its tick thread takes meanwhile.
    if (epoch >= coordinator_.fenced_epoch() || coordinator_.record().leader().address() == address)
      return;
    deposed_.try_emplace(stamp.timeline, stamp.revision);
    ++tally_["writes to a deposed leader"];
  }

  /// `timeline` is that of the member that acknowledges. A later leader may have got a deposed
  /// one's write, and may then acknowledge a retry.
  void on_acknowledged(std::uint64_t timeline, const std::string& request_id,
                       const Outcome& outcome) {
    const Stamp& stamp = outcome.stamp;
    if (forgotten_timelines_.contains(stamp.timeline)) return;
    const auto deposed = deposed_.find(stamp.timeline);
    if (timeline == stamp.timeline && deposed != deposed_.end() &&
        stamp.revision >= deposed->second) {
      scheduler_.fail(fmt::format(
          "revision {} is acknowledged, though its leader was deposed before it", stamp.revision));
    }
    on_promise(stamp);
    const std::string response = response_to(outcome);
    const std::string first = std::exchange(requests_[request_id].response, response);
    ++tally_[first.empty() ? "acknowledgements" : "repeated acknowledgements"];
    if (!first.empty() && first != response)
      scheduler_.fail("a retry got " + response + ", not " + first);
  }

  [[nodiscard]] bool was_acknowledged(const std::string& request_id) const {
    return requests_.contains(request_id) && !requests_.at(request_id).response.empty();
  }

  /// Every member that reaches a revision must have the same world there.
  void on_revision(const Stamp& stamp, std::uint64_t fingerprint) {
    const auto known = fingerprints_.try_emplace({stamp.timeline, stamp.revision}, fingerprint);
    if (known.first->second == fingerprint) return;
    scheduler_.fail(fmt::format("two members differ at revision {}", stamp.revision));
  }

  void require_promises_in(const History& history) const {
    for (const auto& [key, revision] : promises_) {
      const auto [epoch, timeline] = key;
      if (epoch > history.epoch || revision <= history.end_of(timeline)) continue;
      scheduler_.fail(
          fmt::format("revision {} was promised in epoch {}, and the leader of {} lacks it",
                      revision, epoch, history.epoch));
    }
  }

  /// It must hold of every member that the record names, at all times.
  void require_promises_on_disk(const std::string& address, const History& history,
                                std::uint64_t synced_revision) const {
    for (const auto& [key, revision] : promises_) {
      if (revision <= std::min(synced_revision, history.end_of(key.second))) continue;
      scheduler_.fail(fmt::format("{} may lead, and lacks the promised {}", address, revision));
    }
  }

  void require_each_write_once_in(const History& history) const {
    for (const auto& [id, request] : requests_) {
      int times = 0;
      for (const Stamp& stamp : request.applications) {
        times += int{stamp.revision <= history.end_of(stamp.timeline)};
      }
      if (times == 1 || (times == 0 && request.response.empty())) continue;
      scheduler_.fail(fmt::format("the write {} was applied {} times", id, times));
    }
  }

  /// An operator has accepted that writes are lost.
  void forget_promises() {
    for (const auto& [epoch, history] : takeovers_) {
      forgotten_timelines_.insert(history.timelines.back().id);
    }
    promises_.clear();
    for (auto& [id, request] : requests_) request.response.clear();
  }

  Scheduler::Event after_promise;

 private:
  struct Sent {
    std::vector<Stamp> applications;
    /// Empty until it is acknowledged.
    std::string response;
  };
  using Pair = std::pair<std::uint64_t, std::uint64_t>;

  Scheduler& scheduler_;
  const SimulatedCoordinator& coordinator_;
  Tally& tally_;
  /// The last promised revision, by the record's epoch at the time and by timeline.
  std::map<Pair, std::uint64_t> promises_;
  /// The history that each epoch's leader began with.
  std::map<std::uint64_t, History> takeovers_;
  std::set<std::uint64_t> forgotten_timelines_;
  std::string last_leader_;
  /// By timeline, the first write that its leader took after another had been elected.
  std::map<std::uint64_t, std::uint64_t> deposed_;
  std::map<std::string, Sent> requests_;
  /// By timeline and revision.
  std::map<Pair, std::uint64_t> fingerprints_;
};

}  // namespace orrery::server
