#include "model/transactions/subject.hpp"

#include <algorithm>
#include <utility>

#include <orrery/host/checksum.hpp>
#include <orrery/host/image.hpp>

namespace orrery::test {
namespace {

using Outcome = Verdict::Outcome;

constexpr std::string_view scripted_refusal = "the script refuses";

/// Reports any failure but those of handlers and of the commands that are meant to be refused.
class UnexpectedFailures final : public Diagnostics {
 public:
  explicit UnexpectedFailures(Referee& referee) : referee_(referee) {}

  void on_failure(const Failure& failure) override {
    const auto says = [&](const char* part) {
      return failure.message.find(part) != std::string::npos;
    };
    referee_.expect(failure.source == Failure::Source::handler || says("max_entities") ||
                        (failure.name == "rename" && says("is taken")),
                    failure.message);
  }

 private:
  Referee& referee_;
};

World& with_types_and_indexes(App& app) {
  app.define<Score, Gold, Spot, Name, Bag, Cargo, Flag, Buff, Title, Likes, PartOf, Motto, Tally,
             Act, Deed, Chime>();
  for (const IndexCalls& index : index_calls()) index.add(app);
  return app.world();
}

template <class Search>
NearbyCalls nearby_calls(Search search, Slot narrowed_by, bool wanted) {
  const auto within = [search](Vec2 center, float radius) {
    Entities found;
    search.each_within(center, radius, [&](const auto& near) { found.push_back(near.entity); });
    return found;
  };
  const auto nearest = [search](Vec2 center, float radius, std::size_t count) {
    std::vector<Neighbor<Vec2>> room(count);
    Entities found;
    for (const auto& near : search.nearest(center, radius, std::span(room))) {
      found.push_back(near.entity);
    }
    return found;
  };
  return {narrowed_by, wanted, within, nearest};
}

}  // namespace

Subject::Subject(const Options& options)
    : options_(options),
      app_({.workers = options.workers,
            .world = {.chunk_bytes = 16 << 10,
                      .max_entities = NaiveWorld::max_entities,
                      .max_timers = NaiveWorld::max_timers,
                      .reclaimed_per_tick = 2}}),
      world_(with_types_and_indexes(app_)) {
  app_.set_diagnostics(std::make_shared<UnexpectedFailures>(referee_));
  if (options.has_host_observer) observe_passively(world_);
  add_handlers();
  app_.system("settle", Phase::pre_update).run([this](World&) {
    referee_.expect(!expect_delivery(), "a timer or an event was not delivered");
  });
}

void Subject::add_handlers() {
  app_.on<Act>([this](Transaction& tx, const Act& act, Nearby<&Spot::at, Without<Flag>> near) {
    handle(tx, Message::act, act.seed, nullptr, nearby_calls(near, flag, false));
    return Census{tx.size()};
  });
  app_.on<Deed>(
      [this](Transaction& tx, const Deed& deed, Tally& tally, Nearby<&Spot::at, With<Buff>> near) {
        handle(tx, Message::deed, std::stoull(deed.seed), &tally, nearby_calls(near, buff, true));
      });
}

std::optional<Delivery> Subject::expect_delivery() {
  referee_.doing = "after a handler";
  listener_.settle();
  std::optional<Delivery> next;
  while ((next = model_.take_delivery(world_.tick().number)) && next->message == Message::chime) {
    chimes_.push_back(next->seed);
  }
  options_.thorough ? referee_.compare_everything() : referee_.compare_totals();
  return next;
}

void Subject::handle(Transaction& tx, Message message, std::uint64_t seed, Tally* tally,
                     NearbyCalls nearby) {
  referee_.expect(expect_delivery() == Delivery{message, seed, tx.sender(), tx.timer()},
                  "the order of delivery");
  NaiveWorld before = model_;
  const std::size_t earlier_receipts = receipts_.size();
  bool refused = false;
  const auto restore = [&] {
    model_ = std::move(before);
    endings_[seed] = {refused ? Outcome::cancelled : Outcome::failed};
    for (std::size_t i = earlier_receipts; i < receipts_.size(); ++i) {
      endings_[receipts_[i].first] = {Outcome::failed};
    }
  };
  try {
    if (tally != nullptr) tally->count = ++model_.tally;
    // A timer that repeats plays another script each time.
    play(tx, seed + tx.tick().number, std::move(nearby), refused);
  } catch (...) {
    restore();
    throw;
  }
  if (refused) return restore();
  endings_[seed] = {Outcome::accepted, model_.rows.size(), message == Message::act};
}

void Subject::play(Transaction& tx, std::uint64_t seed, NearbyCalls nearby, bool& refused) {
  const auto give_up = [&] {
    if (seed % 3 == 0) throw std::runtime_error("the script throws");
    refused = true;
    tx.refuse(scripted_refusal);
  };
  try {
    Script(seed, tx, model_, referee_).play_handler({give_up, std::move(nearby), receipts_});
  } catch (const std::logic_error& error) {
    referee_.expect(false, error.what());
  } catch (...) {
    // A handler that catches its refusal is refused all the same.
    if (!refused || seed % 4 != 0) throw;
  }
}

void Subject::populate(std::uint64_t seed) {
  app_.start();
  Script(seed, world_, model_, referee_).spawn_crates(NaiveWorld::max_entities - 20);
  world_.flush();
  listener_.settle();
}

void Subject::play_tick(std::uint64_t seed, const std::vector<Delivery>& inputs) {
  endings_.clear();
  const auto play = [&] {
    Script script(seed, world_, model_, referee_);
    for (int write = 0; write < 3; ++write) {
      script.play_write();
      world_.flush();
      listener_.settle();
    }
    for (const Delivery& input : inputs) emit(world_, model_, input, &receipts_);
    model_.events = std::exchange(model_.emitted, {});
    app_.tick();
  };
  if (options_.makes_checksums) {
    const host::Checksum made = host::checksum_of_changes(app_, play);
    checksum_ = {made.total};
    for (const std::uint32_t tag : made.tags()) checksum_.push_back(tag);
  } else {
    play();
  }

  referee_.doing = "after the tick";
  systems_.follow(model_, world_.tick().number, referee_);
  referee_.expect(std::exchange(systems_.chimes, {}) == std::exchange(chimes_, {}), "the chimes");
  listener_.settle();
  referee_.compare_everything();
  compare_verdicts();
}

void Subject::compare_verdicts() {
  std::erase_if(receipts_, [&](const auto& tracked) {
    const std::optional<Verdict> verdict = tracked.second.verdict();
    const auto ending = endings_.find(tracked.first);
    referee_.expect(verdict.has_value() == (ending != endings_.end()),
                    "whether a verdict is final");
    if (!verdict || ending == endings_.end()) return false;
    const auto [outcome, entities, replies] = ending->second;
    referee_.expect(verdict->outcome == outcome, "the outcome of a verdict");
    referee_.expect((verdict->reason == scripted_refusal) == (outcome == Outcome::cancelled),
                    "the reason of a verdict");
    const std::optional<Value>& reply = verdict->reply;
    referee_.expect(reply.has_value() == replies, "whether there is a reply");
    referee_.expect(!reply || reply->template as<Census>().entities == entities, "a reply");
    return true;
  });
}

std::unique_ptr<Subject> Subject::restored() {
  std::vector<Receipt> held;
  held.reserve(receipts_.size());
  for (const auto& [seed, receipt] : receipts_) held.push_back(receipt);
  host::Image image;
  host::save_image(app_, held, image);

  auto twin = std::make_unique<Subject>(options_);
  const host::Restored result =
      host::restore_image(twin->app_, [&] { return host::stream_of(image.bytes()); });
  twin->app_.start();
  twin->model_ = model_;
  for (std::size_t i = 0; i < held.size(); ++i) {
    twin->receipts_.emplace_back(receipts_[i].first, result.receipts.at(i));
  }
  twin->referee_.doing = "after a restore";
  for (const std::string& note : result.notes) twin->referee_.expect(false, note);
  twin->referee_.compare_everything();
  return twin;
}

}  // namespace orrery::test
