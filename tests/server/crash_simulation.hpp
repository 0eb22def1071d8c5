// Runs that end in crashes, on a disk that fails in every way that it is allowed to. The seed
// decides all: the work, the faults, and how the daemon's threads take turns.
#pragma once

#include <allocation_counter.hpp>
#include <new>

#include "../catch.hpp"
#include "grpc/outcome_codec.hpp"
#include "hive.hpp"
#include "node/crash_handler.hpp"
#include "node/crash_log.hpp"
#include "simulated_disk.hpp"

namespace orrery::server {

/// The cause of one revision: a write, a migration to a plugin version, a blame, or else a tick.
struct Step {
  std::shared_ptr<const Request> request;
  int version = 0;
  /// The crash that was blamed on an input.
  std::uint64_t blamed = 0;
};

struct Acknowledgement {
  std::shared_ptr<const Request> request;
  std::shared_ptr<const Outcome> outcome;
};

/// Runs a node through random work and crashes, and checks each recovery against a clean run.
class CrashSimulation {
 public:
  CrashSimulation(std::uint64_t seed, Tally& tally)
      : random_(seed),
        folder_(~seed),
        tally_(tally),
        migrates_(seed % 3 != 2),
        bites_(seed % 2 == 1) {
    running = this;
    on_poison = [this] { die_of_poison(); };
  }
  CrashSimulation(const CrashSimulation&) = delete;
  CrashSimulation& operator=(const CrashSimulation&) = delete;
  ~CrashSimulation() {
    on_poison = nullptr;
    running = nullptr;
  }

  void run_and_crash() {
    folder_.calls_left = random_.below(120);
    folder_.sync_failure_rate = random_.chance(0.5F) ? 0.08F : 0;
    if (start()) {
      check_recovery();
      REQUIRE(node_->crash().empty());
      for (auto turns = random_.below(200); turns > 0 && folder_.calls_left != 0; --turns) {
        take_turn();
      }
      if (!dead_ && random_.chance(0.3F)) begin_to_stop();
    }
    end_run();
  }

  /// Runs the same short work each time, with a disk that is sound, and fails the allocation that
  /// follows that many. Returns false if the work makes no more than that.
  bool run_with_failed_allocation(std::int64_t successes) {
    REQUIRE(start_with(1, 1));
    durable_revision_ = 1;
    secret_ = node_->state().secret();
    const std::new_handler previous = std::set_new_handler([] {
      if (!is_lack_of_memory_fatal(running->node_.get())) throw std::bad_alloc();
      running->die("out of memory");
    });
    allocations_left_ = successes;
    constexpr std::string_view work = "wwwt.wsw.r.t.";
    for (std::size_t i = 0; i < work.size() && !dead_; ++i) take_scripted_turn(work[i]);
    std::set_new_handler(previous);
    const bool failed = std::exchange(allocations_left_, -1) < 0;
    if (failed) ++tally_[dead_ ? "deaths" : "failures survived"];
    if (!dead_) REQUIRE(node_->fingerprint() == unbroken_fingerprint());
    end_run();
    return failed;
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

  [[nodiscard]] std::uint64_t last_blamed_after(std::size_t steps) const {
    steps = std::min(steps, history_.size());
    while (steps > 0 && history_[steps - 1].blamed == 0) --steps;
    return steps == 0 ? 0 : history_[steps - 1].blamed;
  }

  [[nodiscard]] std::string describe_history() const {
    std::string text;
    for (const auto& [request, version, blamed] : history_) {
      text += request ? "w" : version != 0 ? std::to_string(version) : blamed != 0 ? "b" : "t";
    }
    return text;
  }

  void end_run() {
    node_.reset();
    dead_ = false;
    // A crash report seldom outlasts the power, and it takes several for a refusal.
    if (random_.chance(migrates_ ? 0.7F : 0.2F)) folder_.lose_power();
    folder_.free_bytes = no_limit;
    ++tally_["crashes"];
  }

  /// Does what the crash handler does. The node runs on for a moment, with no effect on the disk.
  void die(std::string_view cause) {
    if (std::exchange(dead_, true)) return;
    CrashReport report = report_of(cause, host::current_game_code());
    node_->record_crash(report);
    folder_.calls_left = 0;
  }

  void die_of_poison() {
    if (dead_ || !node_ || checking_) return;
    // A poison input is never in a tick of the journal, so no replay can meet one.
    poison_replayed_ = poison_replayed_ || !opened_;
    if (opened_ && random_.chance(0.7F)) node_->flush_journal();
    die("SIGFPE");
  }

  bool start_with(int version, std::uint64_t workers) {
    const Settings settings{.workers = workers, .snapshots_kept = 2};
    opened_ = false;
    node_ = std::make_unique<TestNode>(settings, folder_.open(), version);
    try {
      node_->open();
      opened_ = true;
      REQUIRE_FALSE(poison_replayed_);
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
    const bool started = start_with(
        migrates_ && durable_revision_ != 0 && random_.chance(0.3F) ? 3 - newest : newest,
        1 + random_.below(3));
    tally_["stored builds loaded"] += node_->stored_builds_loaded;
    return started;
  }

  // Revision 1 is the start-up phases, and each step makes one more.
  void check_recovery() {
    REQUIRE(revision() >= durable_revision_);
    if (durable_revision_ == 0) secret_ = node_->state().secret();
    REQUIRE(node_->state().secret() == secret_);
    durable_revision_ = std::max<std::uint64_t>(durable_revision_, 1);
    const std::size_t steps = revision() - 1;
    INFO("the steps were " << describe_history() << ", and " << steps << " came back");
    // The start may have added a migration and then a blame to what it found in the journal.
    const bool blamed =
        steps > 0 && node_->state().input_crashes().last_blamed != last_blamed_after(steps - 1);
    const std::size_t before_blame = steps - (blamed ? 1 : 0);
    tally_["tails lost"] += int{before_blame < history_.size()};
    if (before_blame > history_.size() || version_after(before_blame) != node_->version_on_disk) {
      ++tally_["upgrades at a start"];
      REQUIRE(before_blame - 1 <= history_.size());
      history_.resize(before_blame - 1);
      history_.push_back({.version = node_->version_on_disk});
    }
    history_.resize(before_blame);
    if (blamed) history_.push_back({.blamed = node_->state().input_crashes().last_blamed});
    tally_["blames"] += int{blamed};
    REQUIRE(node_->fingerprint() == unbroken_fingerprint());
    if (!acknowledgements_.empty() && node_->persistence()->journal().failure().empty())
      check_retry();
  }

  /// In the unbroken run, poison is harmless and nothing is blamed.
  [[nodiscard]] std::uint64_t unbroken_fingerprint() {
    checking_ = true;
    TestNode reference({.workers = 1});
    reference.open();
    for (const auto& [request, version, blamed] : history_) {
      if (blamed != 0) continue;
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
    checking_ = false;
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
      if (choice < 21) return static_cast<void>(run_task(choice % 3));
      if (choice < 28) return tick();
      if (choice < (migrates_ ? 34 : 30))
        return write(random_hive_request(random_, node_->state().world()));
      if (choice < 35) return sting();
      if (choice < 37) return repair_disk();
      if (choice < 38) return node_->snapshot([](const auto&...) {});
      if (choice < 39 && random_.chance(0.5F)) return migrates_ ? reload() : sting();
      if (choice == 39 && random_.chance(0.4F)) folder_.free_bytes = random_.below(300);
    } catch (const StatusError& error) {
      ++tally_[name_of(error.code())];
    }
  }

  /// A write (w), a tick (t), a snapshot (s), a reload (r), or every task that waits (.).
  void take_scripted_turn(char turn) {
    const std::uint64_t before = revision();
    try {
      if (turn == 'w') write(random_hive_request(random_, node_->state().world()));
      if (turn == 't') tick();
      if (turn == 's') counting([&] { node_->snapshot([](const auto&...) {}); });
      if (turn == 'r') reload();
      while (turn == '.' && !dead_ && (run_task(0) || run_task(1) || run_task(2))) continue;
    } catch (const std::bad_alloc&) {
      // A call gets an error, and must have changed nothing. Nothing catches it anywhere else.
      if (turn == 't' || turn == '.') return die("an uncaught exception");
      REQUIRE(revision() == before);
    } catch (const std::runtime_error&) {
      REQUIRE(revision() == before);
    }
  }

  /// Runs the node's code, in which an allocation may fail, and notes the step if it took one.
  template <class Work>
  void counting(Work work, Step step = {}) {
    const std::uint64_t before = revision();
    const auto end = [&] {
      allocations_left_ = test::fail_allocation_after(-1);
      if (revision() != before) history_.push_back(std::move(step));
    };
    test::fail_allocation_after(allocations_left_);
    try {
      work();
    } catch (...) {
      end();
      throw;
    }
    end();
  }

  bool run_task(std::size_t thread) {
    bool ran = false;
    counting([&] { ran = node_->run_task(thread); }, {.version = node_->version_on_disk});
    return ran;
  }

  void tick() {
    counting([&] { node_->tick(); });
  }

  void write(const std::shared_ptr<const Request>& request,
             const std::function<void(const Outcome&)>& check = {}) {
    const Node::Acknowledge acknowledge = [=, this](const Status& status, const auto& outcome) {
      if (status.code != Code::ok || dead_) return;
      durable_revision_ = std::max(durable_revision_, outcome->stamp.revision);
      acknowledgements_.push_back({request, outcome});
      if (check) check(*outcome);
    };
    // No allocation fails in the decoding, which protobuf does not survive.
    const Write decoded = node_->decode(request);
    counting([&] { node_->write(decoded, acknowledge); }, {request});
  }

  /// Sends a new Sting or Bite, or one that has no verdict yet. Only poison may be blamed. Of the
  /// two senders of Bites, one sends poison, and the other must never suffer for it.
  void sting() {
    const Entity hostile(1, 1);
    const Entity harmless(2, 1);
    if (stings_.empty() || random_.chance(0.5F))
      stings_.emplace(random_.next(), random_.chance(0.5F));
    const auto [id, poisonous] =
        *std::next(stings_.begin(), random_.below(static_cast<std::uint32_t>(stings_.size())));
    const Entity sender = !bites_ ? Entity() : poisonous ? hostile : harmless;
    write(sting_request(poisonous, id, sender), [this, id, poisonous](const Outcome& outcome) {
      stings_.erase(id);
      v1::EmitResponse response;
      encode_outcome(outcome, response);
      const v1::Verdict& verdict = response.verdicts(0);
      const bool refused = verdict.reason().starts_with("Sting is refused");
      CHECK((verdict.outcome() == v1::Verdict::OUTCOME_FAILED) == (poisonous || refused));
      ++tally_[refused ? "stings refused" : poisonous ? "poison failed" : "stings accepted"];
      tally_["bites suspended"] += int{verdict.reason().starts_with("the sender is suspended")};
    });
  }

  void reload() {
    const int version = 3 - version_after(history_.size());
    const Reloader::Done done = [this](const Reloader::Result& result) {
      if (result.status.code != Code::ok || dead_) return;
      durable_revision_ = std::max(durable_revision_, result.stamp.revision);
      ++tally_["reloads"];
    };
    counting([&] { node_->reload("hive", {}, done); });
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

  /// For the new handler, which takes no argument.
  static inline CrashSimulation* running = nullptr;

  Random random_;
  SimulatedFolder folder_;
  Tally& tally_;
  /// A migration forgives the inputs their crashes, so without any they come to be refused.
  bool migrates_;
  bool bites_;
  std::unique_ptr<TestNode> node_;
  std::vector<Step> history_;
  /// The latest revision that a client was told is on disk.
  std::uint64_t durable_revision_ = 0;
  /// That of the first start that got through.
  WorldSecret secret_{};
  std::vector<Acknowledgement> acknowledgements_;
  /// The Stings that have no verdict, by request id, and whether each is poisonous.
  std::map<std::uint64_t, bool> stings_;
  std::int64_t allocations_left_ = -1;
  bool opened_ = false;
  bool dead_ = false;
  /// Whether the unbroken run is under way.
  bool checking_ = false;
  bool poison_replayed_ = false;
};

}  // namespace orrery::server
