#pragma once

#include "simulated_worlds.hpp"
#include "state/packed_value.hpp"

namespace orrery::server {

/// A client that follows its trader from world to world, and keeps sending it notes. It speaks to
/// the state machine as the players' host does, and hears only what has been promised.
class SimulatedPlayer {
 public:
  SimulatedPlayer(Simulation& simulation, std::string trader)
      : account(std::move(trader)), scheduler_(simulation.scheduler), tally_(simulation.tally) {}

  /// Adds what it sends to a leader before a tick. It sends each input until that has a verdict.
  void add_to(PlayerBatch& batch, SimulatedDaemon& daemon) {
    const World& world = daemon.node().state().world();
    if (world.name() != world_) return;
    Random& random = scheduler_.random;
    if (&daemon != daemon_ || random.chance(0.05F)) {
      hang_up();
      daemon_ = &daemon;
      batch.entries.emplace_back(
          PlayerBatch::Join{{account}, stream_, settled_, random.next() | 1});
    }
    if (!welcomed_) return;
    if (writes && unsettled_.size() < 4 && random.chance(0.4F)) unsettled_.push_back(++last_mark_);
    std::uint64_t sequence = settled_;
    for (const std::uint32_t mark : unsettled_) {
      const Note note{mark};
      batch.entries.emplace_back(PlayerBatch::Input{stream_, ++sequence, settled_, "Note",
                                                    pack_value({world.type<Note>(), &note})});
    }
  }

  void on_commit(SimulatedDaemon& daemon, const Commit& commit) {
    if (&daemon != daemon_) return;
    for (const PlayerReport::Ended& ended : commit.players.ended) {
      if (ended.account == account) return once_promised([this, ended] { leave(ended); });
    }
    const PlayerSession* const session = daemon.node().state().players().find(account);
    if (!commit.record.is<Record::Tick>() || session == nullptr) return;
    if (session->phase != PlayerSession::Phase::playing) return;
    if (welcomed_ && session->settled == settled_) return;
    once_promised([this, copy = *session] { hear(copy); });
  }

  [[nodiscard]] bool has_all_verdicts() const { return welcomed_ && unsettled_.empty(); }
  /// Whether the diary holds exactly the notes that were accepted, in order.
  [[nodiscard]] bool agrees_with(Diary diary) const {
    for (const std::uint32_t mark : unknown_) {
      const auto found = std::ranges::find(diary.marks, mark);
      if (found != diary.marks.end()) diary.marks.erase(found);
    }
    return diary.marks == accepted_;
  }

  const std::string account;
  bool writes = true;

 private:
  void once_promised(const Scheduler::Event& event) {
    daemon_->node().when_durable([=, this, connection = connection_](const Status& status, auto&) {
      if (status.ok() && connection == connection_ && daemon_->alive()) event();
    });
  }

  void hang_up() {
    ++connection_;
    daemon_ = nullptr;
    welcomed_ = false;
  }

  /// When it is refused, it looks for its trader in any world.
  void leave(const PlayerReport::Ended& ended) {
    hang_up();
    const bool moved = ended.cause == PlayerReport::Ended::Cause::moved;
    tally_["players redirected"] += int{moved};
    const auto& names = SimulatedWorld::names;
    world_ = moved ? ended.reason : names.at(scheduler_.random.below(names.size()));
  }

  void hear(const PlayerSession& session) {
    welcomed_ = true;
    if (session.stream != stream_) return start_stream(session);
    for (; settled_ < session.settled; unsettled_.pop_front()) {
      if (unsettled_.empty()) return scheduler_.fail(account + " gets a verdict for no input");
      ++settled_;
      const bool refused =
          std::ranges::count(session.verdicts, settled_, &PlayerVerdict::sequence) != 0;
      if (!refused) accepted_.push_back(unsettled_.front());
      ++tally_[refused ? "players' inputs refused" : "players' inputs accepted"];
    }
  }

  /// A second login may replace the stream of a session that has just left with the first.
  void start_stream(const PlayerSession& session) {
    if (settled_ != 0) scheduler_.fail(account + " cannot resume in " + world_);
    unknown_.insert(unknown_.end(), unsettled_.begin(), unsettled_.end());
    unsettled_.clear();
    stream_ = session.stream;
    settled_ = session.settled;
  }

  Scheduler& scheduler_;
  Tally& tally_;
  std::string world_ = SimulatedWorld::names.front();
  SimulatedDaemon* daemon_ = nullptr;
  std::uint64_t connection_ = 0;
  bool welcomed_ = false;

  StreamId stream_ = 0;
  std::uint64_t settled_ = 0;
  std::uint32_t last_mark_ = 0;
  std::deque<std::uint32_t> unsettled_;
  Marks accepted_;
  /// The notes of an earlier stream, which may have been applied.
  Marks unknown_;
};

}  // namespace orrery::server
