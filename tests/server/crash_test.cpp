// Runs that end in crashes, on a disk that fails in every way that it is allowed to. The seed
// decides all: the work, the faults, and how the daemon's threads take turns.

#include "../catch.hpp"
#include "grpc/write_codec.hpp"
#include "hive.hpp"
#include "simulated_disk.hpp"

namespace orrery::server {
namespace {

/// The cause of one revision: a write, a migration to a plugin version, or else a tick.
struct Step {
  std::shared_ptr<const Request> request;
  int version = 0;
};

struct Acknowledgement {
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

/// Runs a node through random work and crashes, and checks each recovery against a clean run.
class CrashSimulation {
 public:
  CrashSimulation(std::uint64_t seed, Tally& tally)
      : random_(seed), folder_(~seed), tally_(tally) {}

  void run_and_crash() {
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

  void check_final_recovery() {
    folder_.calls_left = no_limit;
    folder_.sync_failure_rate = 0;
    REQUIRE(start());
    check_recovery();
  }

 private:
  static constexpr std::uint64_t no_limit = std::numeric_limits<std::uint64_t>::max();

  [[nodiscard]] std::uint64_t revision() const { return node_->state().stamp().revision; }
  [[nodiscard]] int version_after(std::size_t steps) const {
    while (steps > 0 && history_[steps - 1].version == 0) --steps;
    return steps == 0 ? 1 : history_[steps - 1].version;
  }

  bool start_with(int version) {
    const Settings settings{.workers = 1 + random_.below(3), .snapshots_kept = 2};
    node_ = std::make_unique<TestNode>(settings, folder_.open(), version);
    try {
      node_->open();
      return true;
    } catch (const std::exception& error) {
      // Only a new world needs the disk to start.
      if (durable_revision_ != 0 || dynamic_cast<const DivergenceError*>(&error) != nullptr) throw;
      REQUIRE_THAT(error.what(), Contains("the simulated disk"));
      return false;
    }
  }

  /// Either version must do, whichever wrote the journal.
  bool start() {
    const int newest = version_after(history_.size());
    const bool started =
        start_with(durable_revision_ != 0 && random_.chance(0.3F) ? 3 - newest : newest);
    tally_["stored builds loaded"] += node_->stored_builds_loaded;
    return started;
  }

  // Revision 1 is the start-up phases, and each step makes one more.
  void check_recovery() {
    REQUIRE(revision() >= durable_revision_);
    durable_revision_ = std::max<std::uint64_t>(durable_revision_, 1);
    const std::size_t steps = revision() - 1;
    tally_["tails lost"] += int{steps < history_.size()};
    if (steps > history_.size() || version_after(steps) != node_->version_on_disk) {
      ++tally_["upgrades at a start"];
      REQUIRE(steps - 1 <= history_.size());
      history_.resize(steps - 1);
      history_.push_back({.version = node_->version_on_disk});
    }
    history_.resize(steps);
    REQUIRE(node_->fingerprint() == unbroken_fingerprint());
    if (!acknowledgements_.empty() && node_->persistence()->journal().failure().empty())
      check_retry();
  }

  [[nodiscard]] std::uint64_t unbroken_fingerprint() const {
    TestNode reference({.workers = 1});
    reference.open();
    for (const auto& [request, version] : history_) {
      if (request) {
        reference.submit(request, [](const auto&...) {});
      } else if (version == 0) {
        reference.tick();
      } else {
        reference.version_on_disk = version;
        reference.reload("hive", {}, [](const auto&) {});
        reference.run_all_tasks();
      }
    }
    return reference.fingerprint();
  }

  void check_retry() {
    const Acknowledgement& acknowledged =
        acknowledgements_[random_.below(static_cast<std::uint32_t>(acknowledgements_.size()))];
    const std::uint64_t before = revision();
    std::shared_ptr<const Outcome> repeated;
    node_->submit(acknowledged.request,
                  [&](const Status&, const auto& outcome) { repeated = outcome; });
    REQUIRE(revision() == before);
    REQUIRE(repeated != nullptr);
    REQUIRE(response_to(*repeated) == response_to(*acknowledged.outcome));
    ++tally_["retries"];
  }

  void take_turn() {
    const std::uint32_t choice = random_.below(40);
    try {
      if (choice < 21) return run_task(choice % 3);
      if (choice < 28) return tick();
      if (choice < 35) return write();
      if (choice < 37) return repair_disk();
      if (choice < 38) return node_->snapshot([](const auto&...) {});
      if (choice < 39 && random_.chance(0.5F)) return reload();
      if (choice == 39 && random_.chance(0.4F)) folder_.free_bytes = random_.below(300);
    } catch (const StatusError& error) {
      ++tally_[name_of(error.code())];
    }
  }

  void run_task(std::size_t thread) {
    const std::uint64_t before = revision();
    node_->run_task(thread);
    if (revision() != before) history_.push_back({.version = node_->version_on_disk});
  }

  void tick() {
    node_->tick();
    history_.emplace_back();
  }

  void write() {
    const auto request = random_hive_request(random_, node_->state().world());
    node_->submit(request, [this, request](const Status& status, const auto& outcome) {
      if (status.code != Code::ok) return;
      durable_revision_ = std::max(durable_revision_, outcome->stamp.revision);
      acknowledgements_.push_back({request, outcome});
    });
    history_.push_back({request});
  }

  void reload() {
    const int version = 3 - version_after(history_.size());
    node_->reload("hive", {}, [this](const Reloader::Result& result) {
      if (result.status.code != Code::ok) return;
      durable_revision_ = std::max(durable_revision_, result.stamp.revision);
      ++tally_["reloads"];
    });
    node_->version_on_disk = version;
  }

  /// Begins a clean shutdown, which the crash may interrupt at any point.
  void begin_to_stop() {
    while (node_->run_task(1) || node_->run_task(2)) continue;
    node_->persistence()->close();
  }

  void repair_disk() {
    folder_.free_bytes = no_limit;
    if (node_->persistence()->journal().failure().empty()) return;
    node_->resume([this](const Status& status, const Stamp&) {
      tally_["repairs"] += int{status.code == Code::ok};
    });
  }

  Random random_;
  SimulatedFolder folder_;
  Tally& tally_;
  std::unique_ptr<TestNode> node_;
  std::vector<Step> history_;
  /// The latest revision that a client was told is on disk.
  std::uint64_t durable_revision_ = 0;
  std::vector<Acknowledgement> acknowledgements_;
};

}  // namespace

TEST_CASE(
    "a thousand crashes lose no acknowledged write, and each recovery equals an unbroken run") {
  Tally tally;
  // A longer search is a matter of --rng-seed.
  for (std::uint64_t seed = 0; seed < 125; ++seed) {
    CAPTURE(seed);
    CrashSimulation simulation(seed + std::uint64_t{test_seed()} * 125, tally);
    for (int crash = 0; crash < 8; ++crash) simulation.run_and_crash();
    simulation.check_final_recovery();
  }
  CHECK(tally["crashes"] == 1000);
  for (const char* what : {"tails lost", "retries", "reloads", "repairs", "UNAVAILABLE",
                           "upgrades at a start", "stored builds loaded"}) {
    CAPTURE(what);
    CHECK(tally[what] >= 10);
  }
}

}  // namespace orrery::server
