#pragma once

#include "model/transactions/listener.hpp"
#include "model/transactions/script.hpp"
#include "model/transactions/systems.hpp"

namespace orrery::test {

/// An app whose handlers play scripts, with a model of its own that it must agree with.
class Subject {
 public:
  struct Options {
    std::string_view name;
    std::size_t workers = 1;
    bool makes_checksums = false;
    bool has_host_observer = false;
    /// Whether the whole world is compared before each handler, as well as after each tick.
    bool thorough = false;
    Listener::Observed observed{};
  };

  explicit Subject(const Options& options);

  void populate(std::uint64_t seed);
  /// Writes to the world directly, sends the inputs, and ticks.
  void play_tick(std::uint64_t seed, const std::vector<Delivery>& inputs);
  /// Returns a new app that has been restored from this one's image.
  [[nodiscard]] std::unique_ptr<Subject> restored();

  [[nodiscard]] const Options& options() const { return options_; }
  [[nodiscard]] const App& app() const { return app_; }
  [[nodiscard]] const std::string& disagreement() const { return referee_.disagreement; }
  /// How the handler for an input of the latest tick ended.
  [[nodiscard]] Verdict::Outcome outcome_of(const Delivery& input) const {
    return endings_.at(input.seed).outcome;
  }
  /// The total and the tags of the latest tick's checksum.
  [[nodiscard]] const std::vector<std::uint64_t>& checksum() const { return checksum_; }

 private:
  struct Ending {
    Verdict::Outcome outcome;
    std::uint64_t entities = 0;
    bool replies = false;
  };

  void add_handlers();
  void handle(Transaction& tx, Message message, std::uint64_t seed, Tally* tally,
              NearbyCalls nearby);
  void play(Transaction& tx, std::uint64_t seed, NearbyCalls nearby, bool& refused);
  /// Catches the model up with all that comes before a handler, and returns that handler's event.
  std::optional<Delivery> expect_delivery();
  void compare_verdicts();

  Options options_;
  NaiveWorld model_;
  App app_;
  World& world_;
  Referee referee_{world_, model_};
  Listener listener_{world_, model_, referee_, options_.observed};
  Systems systems_{app_};
  std::vector<std::uint64_t> chimes_;
  Receipts receipts_;
  /// By the seed of the event.
  std::map<std::uint64_t, Ending> endings_;
  std::vector<std::uint64_t> checksum_;
};

}  // namespace orrery::test
