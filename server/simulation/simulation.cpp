#include "simulation/simulation.hpp"

#include <fmt/core.h>

#include <random>

#include "call/call.hpp"
#include "simulation/apply.hpp"
#include "simulation/checks.hpp"

namespace orrery::server {
namespace {

template <class... Case>
struct Cases : Case... {
  using Case::operator()...;
};

void answer_nobody(const std::shared_ptr<const Outcome>& /*outcome*/) {}

}  // namespace

std::uint64_t new_timeline() {
  std::random_device entropy;
  return std::uniform_int_distribution<std::uint64_t>(1)(entropy);
}

Simulation::Simulation(std::unique_ptr<Game> game, const Settings& settings, ChangeLog& log,
                       Metrics& metrics, std::function<void()> on_changes)
    : game_(std::move(game)),
      log_(log),
      metrics_(metrics),
      on_changes_(std::move(on_changes)),
      log_timings_(settings.log_level == log::Level::debug),
      meter_(std::make_shared<Meter>(game_->app, metrics, log_timings_)),
      stamp_{.timeline = new_timeline(), .schema_version = 1},
      recorder_(std::make_unique<Recorder>(game_->app.world(), stamp_,
                                           std::chrono::seconds(settings.limits.history_seconds),
                                           Time::clock::now)),
      catalog_(std::make_shared<const Catalog>(world())),
      inputs_(settings.limits, metrics) {
  game_->app.set_diagnostics(meter_);
}

void Simulation::start() {
  game_->app.start();
  close_revision();
  tick_revision_ = stamp_.revision;
}

Simulation::Notes Simulation::restore(const Checkpoint& checkpoint, const OpenImage& open,
                                      std::unique_ptr<Game> game) {
  for (const auto& request : checkpoint.requests) request_ids_.remember(request);
  for (const Checkpoint::Waiting& call : checkpoint.waiting) {
    request_ids_.open(call.request_id, call.fingerprint);
    inputs_.add({call, answer_nobody});
  }
  metrics_.request_ids = request_ids_.size();
  const std::uint64_t timeline = stamp_.timeline;
  stamp_ = checkpoint.stamp;
  tick_revision_ = checkpoint.tick_revision;
  set_timeline(timeline);
  return adopt(std::move(game), open);
}

void Simulation::set_timeline(std::uint64_t timeline) {
  stamp_.timeline = timeline;
  log_.append({stamp_});
}

const TickReport& Simulation::tick(std::optional<std::uint32_t> slices) {
  const TickReport& report = game_->app.tick();
  ++stamp_.tick;
  const bool observed = close_revision();
  tick_revision_ = stamp_.revision;
  auto calls = inputs_.take();
  if (scribe_) {
    if (!slices) slices = host::slices_to_sample(game_->app);
    std::uint64_t check = check_of(game_->app, *slices);
    for (const auto& [waiter, outcome] : calls) check = check_of(outcome, check);
    scribe_({stamp_, Entry::Ticked{*slices}, check, observed});
  }
  for (auto& [waiter, outcome] : calls) {
    if (waiter.answer) settle(waiter.call.request_id, std::move(outcome), waiter.answer);
  }
  return report;
}

void Simulation::commit(const Write& write, Answer answer) {
  if (write.timeline != 0 && write.timeline != stamp_.timeline) {
    throw Refusal(Code::aborted, fmt::format("the write is for timeline {}, and this is {}",
                                             write.timeline, stamp_.timeline));
  }
  if (answer_repeat(write, answer)) return;
  if (write.refusal) std::rethrow_exception(write.refusal);
  const auto* emit = std::get_if<EmitWrite>(&write.action);
  carry_out(write, std::move(answer),
            emit == nullptr ? Lease() : inputs_.budget().take(emit->queue_bytes));
}

void Simulation::repeat(const Write& write) { carry_out(write, answer_nobody, {}); }

void Simulation::carry_out(const Write& write, Answer answer, Lease inputs) {
  Outcome outcome = apply(write.action);
  // What observers did in return belongs to this revision, or a paused world would never show it.
  game_->app.world().flush();
  const bool observed = close_revision();
  ++metrics_.writes;
  if (scribe_) scribe_({stamp_, write.request, check_of(outcome, world().size()), observed});
  request_ids_.open(write.request_id, write.fingerprint);

  const auto* emit = std::get_if<EmitWrite>(&write.action);
  const auto count = static_cast<std::uint32_t>(emit == nullptr ? 0 : emit->inputs.size());
  if (emit != nullptr && !emit->skip_verdicts) {
    return inputs_.add(
        {{count, write.request_id, write.fingerprint}, std::move(answer), std::move(inputs)});
  }
  if (emit != nullptr) inputs_.add({.call = {count}, .lease = std::move(inputs)});
  settle(write.request_id, std::move(outcome), answer);
}

bool Simulation::answer_repeat(const Write& write, Answer& answer) {
  RequestIds::Entry* earlier = request_ids_.find(write);
  if (earlier == nullptr) return false;
  if (earlier->outcome) {
    answer(earlier->outcome);
  } else {
    earlier->waiting.emplace_back(
        [answer = std::move(answer),
         lease = inputs_.budget().take(call_bytes)](const auto& outcome) { answer(outcome); });
  }
  ++metrics_.write_repeats;
  return true;
}

Outcome Simulation::apply(const Write::Action& action) {
  World& world = game_->app.world();
  Outcome outcome;
  std::visit(
      Cases{[&](const SpawnWrite& spawn) { outcome.spawned = apply_spawn(world, spawn); },
            [&](const DespawnWrite& despawn) { outcome.despawned = apply_despawn(world, despawn); },
            [&](const UpdateWrite& update) { apply_update(world, update); },
            [&](const EmitWrite& emit) { inputs_.emit(world, emit); },
            [&](const Schema& schema) { world.define(schema); },
            [&](const SwitchWrite& flip) { game_->app.set_enabled(flip.system, flip.enabled); }},
      action);
  return outcome;
}

void Simulation::settle(const std::string& request_id, Outcome outcome, const Answer& answer) {
  outcome.stamp = stamp_;
  const auto shared = std::make_shared<const Outcome>(std::move(outcome));
  request_ids_.settle(request_id, shared);
  metrics_.request_ids = request_ids_.size();
  answer(shared);
}

std::size_t Simulation::estimate_image_bytes() const {
  return host::estimate_image_bytes(game_->app);
}

Checkpoint Simulation::save(host::Image& image) {
  host::save_image(game_->app, inputs_.receipts(), image);
  return {stamp_, tick_revision_, game_->rules, request_ids_.settled(), inputs_.calls()};
}

Simulation::Notes Simulation::move_to(std::unique_ptr<Game> game, const host::Image& image) {
  return adopt(std::move(game), [&] { return host::stream_of(image.bytes()); });
}

Simulation::Notes Simulation::adopt(std::unique_ptr<Game> game, const OpenImage& open) {
  App& app = game ? game->app : game_->app;
  const auto meter = std::make_shared<Meter>(app, metrics_, log_timings_);
  app.set_diagnostics(meter);
  // Streams are told of what the upgrade steps do.
  std::unique_ptr<Recorder> recorder;
  host::Restored restored = host::restore_image(app, open, [&] {
    if (game) recorder = std::make_unique<Recorder>(*recorder_, app.world());
  });
  app.start();
  inputs_.replace_receipts(std::move(restored.receipts));

  if (game) {
    for (const Type* type : world().types()) retired_types_.push_back(type->shared_from_this());
    game_ = std::move(game);
    recorder_ = std::move(recorder);
  }
  meter_ = meter;
  meter_->on_revision(world());
  catalog_ = std::make_shared<const Catalog>(world(), catalog()->incarnation() + 1);
  return std::move(restored.notes);
}

void Simulation::note_rules() {
  ++stamp_.schema_version;
  const bool observed = close_revision();
  if (!scribe_) return;
  scribe_({stamp_, std::make_shared<const Rules>(game_->rules), check_of(game_->app, 1), observed});
}

bool Simulation::close_revision() {
  ++stamp_.revision;
  if (!catalog()->describes(world())) {
    ++stamp_.schema_version;
    catalog_ = std::make_shared<const Catalog>(world(), catalog()->incarnation());
  }
  meter_->on_revision(world());
  Revision revision = recorder_->take();
  const bool has_news = revision.has_news();
  if (log_.append(std::move(revision))) on_changes_();
  return has_news;
}

}  // namespace orrery::server
