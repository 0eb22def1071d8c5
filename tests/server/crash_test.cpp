// Lives that end in crashes, on a disk that fails in every way that it is allowed to. The seed
// decides all: the work, the faults, and how the daemon's threads take turns.

#include "../catch.hpp"
#include "hive.hpp"
#include "simulated_disk.hpp"
#include "wire/writes.hpp"

namespace orrery::server {
namespace {

/// What made one revision: a write, a move to a version of the plugin, or else a tick.
struct Deed {
  std::shared_ptr<const Request> request;
  int version = 0;
};

struct Promise {
  std::shared_ptr<const Request> request;
  std::shared_ptr<const Outcome> outcome;
};

/// How often each thing that the test is about has happened.
using Tally = std::map<std::string, int>;

std::string response_to(const Outcome& outcome) {
  v1::EmitResponse verdicts;
  v1::SpawnResponse spawned;
  encode_outcome(outcome, verdicts);
  encode_outcome(outcome, spawned);
  encode_stamp(outcome.stamp, *spawned.mutable_stamp());
  return verdicts.DebugString() + spawned.DebugString() + std::to_string(outcome.despawned);
}

class Lives {
 public:
  Lives(std::uint64_t seed, Tally& tally) : random_(seed), folder_(~seed), tally_(tally) {}

  void live_and_crash() {
    folder_.calls_left = random_.below(120);
    folder_.sync_failure_rate = random_.chance(0.5F) ? 0.08F : 0;
    if (start()) {
      check_recovery();
      for (auto turns = random_.below(200); turns > 0 && folder_.calls_left != 0; --turns) {
        take_turn();
      }
      if (random_.chance(0.3F)) begin_to_stop();
    }
    node_.reset();
    if (random_.chance(0.7F)) folder_.lose_power();
    folder_.free_bytes = no_limit;
    ++tally_["crashes"];
  }

  void check_at_last() {
    folder_.calls_left = no_limit;
    folder_.sync_failure_rate = 0;
    REQUIRE(start());
    check_recovery();
  }

 private:
  static constexpr std::uint64_t no_limit = std::numeric_limits<std::uint64_t>::max();

  [[nodiscard]] std::uint64_t revision() const { return node_->simulation.stamp().revision; }
  [[nodiscard]] int version_after(std::size_t deeds) const {
    while (deeds > 0 && history_[deeds - 1].version == 0) --deeds;
    return deeds == 0 ? 1 : history_[deeds - 1].version;
  }

  bool start_with(int version) {
    const Settings settings{.workers = 1 + random_.below(3), .snapshots_kept = 2};
    node_ = std::make_unique<Node>(settings, folder_.open(), version);
    try {
      node_->steward.open();
      return true;
    } catch (const std::exception& error) {
      // Only a new world needs the disk to start.
      if (promised_ != 0 || dynamic_cast<const Divergence*>(&error) != nullptr) throw;
      REQUIRE_THAT(error.what(), Contains("the simulated disk"));
      return false;
    }
  }

  /// As an operator would. After a reload that was acknowledged, the new version must do.
  bool start() {
    const int newest = version_after(history_.size());
    try {
      if (promised_ != 0 && random_.chance(0.3F)) return start_with(3 - newest);
    } catch (const Divergence&) {
      ++tally_["changed plugins that were noticed"];
    }
    try {
      return start_with(newest);
    } catch (const Divergence&) {
      const auto unpromised = std::span(history_).subspan(promised_ - 1);
      REQUIRE(std::ranges::any_of(unpromised, &Deed::version));
      ++tally_["starts that needed the old plugin"];
      return start_with(3 - newest);
    }
  }

  // Revision 1 is the start-up phases, and each deed makes one more.
  void check_recovery() {
    REQUIRE(revision() >= promised_);
    promised_ = std::max<std::uint64_t>(promised_, 1);
    const std::size_t deeds = revision() - 1;
    tally_["tails lost"] += int{deeds < history_.size()};
    if (deeds > history_.size() || version_after(deeds) != node_->version_on_disk) {
      ++tally_["upgrades at a start"];
      REQUIRE(deeds - 1 <= history_.size());
      history_.resize(deeds - 1);
      history_.push_back({.version = node_->version_on_disk});
    }
    history_.resize(deeds);
    REQUIRE(node_->fingerprint() == unbroken_fingerprint());
    if (!promises_.empty() && node_->steward.keeper()->journal().failure().empty()) check_retry();
  }

  [[nodiscard]] std::uint64_t unbroken_fingerprint() const {
    Node twin({.workers = 1});
    twin.steward.open();
    for (const auto& [request, version] : history_) {
      if (request) {
        twin.commit(request, [](const auto&...) {});
      } else if (version == 0) {
        twin.steward.tick();
      } else {
        twin.version_on_disk = version;
        twin.steward.reload("hive", [](const auto&) {});
        twin.run_all_tasks();
      }
    }
    return twin.fingerprint();
  }

  void check_retry() {
    const Promise& promise = promises_[random_.below(static_cast<std::uint32_t>(promises_.size()))];
    const std::uint64_t before = revision();
    std::shared_ptr<const Outcome> repeated;
    node_->simulation.commit(decode_recorded(promise.request, *node_->simulation.catalog()),
                             [&](const auto& outcome) { repeated = outcome; });
    REQUIRE(revision() == before);
    REQUIRE(repeated != nullptr);
    REQUIRE(response_to(*repeated) == response_to(*promise.outcome));
    ++tally_["retries"];
  }

  void take_turn() {
    const std::uint32_t choice = random_.below(40);
    try {
      if (choice < 21) return run_task(choice % 3);
      if (choice < 28) return tick();
      if (choice < 35) return write();
      if (choice < 37) return mend();
      if (choice < 38) return node_->steward.snapshot([](const auto&...) {});
      if (choice < 39 && random_.chance(0.5F)) return reload();
      if (choice == 39 && random_.chance(0.4F)) folder_.free_bytes = random_.below(300);
    } catch (const Refusal& refusal) {
      ++tally_[std::string(name_of(refusal.code()))];
    }
  }

  void run_task(std::size_t thread) {
    const std::uint64_t before = revision();
    node_->run_task(thread);
    if (revision() != before) history_.push_back({.version = node_->version_on_disk});
  }

  void tick() {
    node_->steward.tick();
    history_.emplace_back();
  }

  void write() {
    const auto request = random_hive_request(random_, node_->simulation.world());
    node_->commit(request, [this, request](const Status& status, const auto& outcome) {
      if (status.code != Code::ok) return;
      promised_ = std::max(promised_, outcome->stamp.revision);
      promises_.push_back({request, outcome});
    });
    history_.push_back({request});
  }

  void reload() {
    const int version = 3 - version_after(history_.size());
    node_->steward.reload("hive", [this](const Reloader::Result& result) {
      if (result.status.code != Code::ok) return;
      promised_ = std::max(promised_, result.stamp.revision);
      ++tally_["reloads"];
    });
    node_->version_on_disk = version;
  }

  /// The crash may still come at any point of it.
  void begin_to_stop() {
    while (node_->run_task(1) || node_->run_task(2)) continue;
    node_->steward.keeper()->close();
  }

  void mend() {
    folder_.free_bytes = no_limit;
    if (node_->steward.keeper()->journal().failure().empty()) return;
    node_->steward.repair(
        [this](const Status& status) { tally_["repairs"] += int{status.code == Code::ok}; });
  }

  Random random_;
  SimulatedFolder folder_;
  Tally& tally_;
  std::unique_ptr<Node> node_;
  std::vector<Deed> history_;
  /// The latest revision that a client was told is on disk.
  std::uint64_t promised_ = 0;
  std::vector<Promise> promises_;
};

}  // namespace

TEST_CASE(
    "a thousand crashes lose no acknowledged write, and each recovery equals an unbroken run") {
  Tally tally;
  // A longer search is a matter of --rng-seed.
  for (std::uint64_t seed = 0; seed < 125; ++seed) {
    CAPTURE(seed);
    Lives lives(seed + std::uint64_t{test_seed()} * 125, tally);
    for (int life = 0; life < 8; ++life) lives.live_and_crash();
    lives.check_at_last();
  }
  CHECK(tally["crashes"] == 1000);
  for (const char* what :
       {"tails lost", "retries", "reloads", "repairs", "UNAVAILABLE", "upgrades at a start",
        "changed plugins that were noticed", "starts that needed the old plugin"}) {
    CAPTURE(what);
    CHECK(tally[what] >= 10);
  }
}

}  // namespace orrery::server
