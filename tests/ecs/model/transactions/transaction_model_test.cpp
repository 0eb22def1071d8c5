#include <orrery/host/checksum.hpp>

#include "../../../catch.hpp"
#include "model/transactions/subject.hpp"

namespace orrery::test {
namespace {

/// Apps that must all go through the same states.
class Twins {
 public:
  Twins(std::uint64_t seed, Listener::Observed observed) : random_(seed) {
    const auto make = [&](Subject::Options options) {
      options.observed = observed;
      auto subject = std::make_unique<Subject>(options);
      subject->populate(seed);
      return subject;
    };
    original_ = make({.name = "the original", .makes_checksums = true});
    fast_ = make({.name = "with no checksum", .workers = 2, .thorough = true});
    watched_ = make({.name = "with a host's observer",
                     .workers = 3,
                     .makes_checksums = true,
                     .has_host_observer = true});
    restored_ = make({.name = "restored", .makes_checksums = true});
    spared_ = make({.name = "sent only what was accepted"});
  }

  void play_tick() {
    const std::uint64_t seed = random_();
    std::vector<Delivery> inputs(random_() % 8);
    for (Delivery& input : inputs) {
      input = {random_() % 2 == 0 ? Message::act : Message::deed, random_(), Entity(random_() % 3)};
    }
    if (random_() % 4 == 0) restored_ = restored_->restored();

    for (Subject* subject : {fast_.get(), original_.get(), watched_.get(), restored_.get()}) {
      play(*subject, seed, inputs);
    }
    for (const Subject* twin : {fast_.get(), watched_.get(), restored_.get()}) {
      CAPTURE(twin->options().name);
      require_same_world(*twin);
      REQUIRE(host::checksum_of_world(twin->app()) == host::checksum_of_world(original_->app()));
      if (twin->options().makes_checksums) REQUIRE(twin->checksum() == original_->checksum());
    }

    std::erase_if(inputs, [&](const Delivery& input) {
      outcomes.insert(original_->outcome_of(input));
      return original_->outcome_of(input) != Verdict::Outcome::accepted;
    });
    play(*spared_, seed, inputs);
    CAPTURE(spared_->options().name);
    require_same_world(*spared_);
  }

  std::set<Verdict::Outcome> outcomes;

 private:
  static void play(Subject& subject, std::uint64_t seed, const std::vector<Delivery>& inputs) {
    subject.play_tick(seed, inputs);
    CAPTURE(subject.options().name, subject.disagreement());
    REQUIRE(subject.disagreement().empty());
  }

  void require_same_world(const Subject& twin) const {
    const World& world = twin.app().world();
    const World& expected = original_->app().world();
    const bool same_rows = world.select({}) == expected.select({});
    REQUIRE(same_rows);
    REQUIRE(world.stats().archetypes == expected.stats().archetypes);
    REQUIRE(world.hash() == expected.hash());
  }

  std::mt19937_64 random_;
  std::unique_ptr<Subject> original_;
  std::unique_ptr<Subject> fast_;
  std::unique_ptr<Subject> watched_;
  std::unique_ptr<Subject> restored_;
  std::unique_ptr<Subject> spared_;
};

}  // namespace

TEST_CASE("random handlers agree with a model that is copied and restored, and leave no trace") {
  const std::uint64_t seed = GENERATE(range(0, 3)) + std::uint64_t{3} * test_seed();
  // The game observes everything, nothing, or some types.
  const std::array<std::uint64_t, 3> observed{~std::uint64_t{0}, 0, std::mt19937_64(seed)()};
  Twins twins(seed, observed.at(seed % 3));
  for (int tick = 1; tick <= 30; ++tick) {
    CAPTURE(seed, tick);
    twins.play_tick();
  }
  CAPTURE(seed);
  REQUIRE(twins.outcomes.size() == 3);
}

}  // namespace orrery::test
