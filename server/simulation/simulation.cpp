#include "simulation/simulation.hpp"

#include <fmt/core.h>

#include <random>

#include "call/call.hpp"
#include "simulation/apply.hpp"

namespace orrery::server {
namespace {

std::uint64_t new_timeline() {
  std::random_device entropy;
  return std::uniform_int_distribution<std::uint64_t>(1)(entropy);
}

template <class... Case>
struct Cases : Case... {
  using Case::operator()...;
};

}  // namespace

Simulation::Simulation(std::unique_ptr<App> app, const Settings& settings, ChangeLog& log,
                       Metrics& metrics, std::function<void()> on_changes)
    : app_(std::move(app)),
      log_(log),
      metrics_(metrics),
      on_changes_(std::move(on_changes)),
      meter_(std::make_shared<Meter>(*app_, metrics, settings.log_level == log::Level::debug)),
      stamp_{.timeline = new_timeline(), .schema_version = 1},
      recorder_(app_->world(), stamp_, std::chrono::seconds(settings.limits.history_seconds),
                Time::clock::now),
      catalog_(std::make_shared<const Catalog>(app_->world())),
      input_budget_(metrics.input_bytes, settings.limits.input_bytes, "inputs that wait for a tick",
                    "limits.input_bytes"),
      input_counts_{{Verdict::Outcome::accepted, &metrics.inputs.with({"accepted"})},
                    {Verdict::Outcome::cancelled, &metrics.inputs.with({"cancelled"})},
                    {Verdict::Outcome::failed, &metrics.inputs.with({"failed"})},
                    {Verdict::Outcome::unread, &metrics.inputs.with({"unread"})}} {
  app_->set_diagnostics(meter_);
}

void Simulation::start() {
  app_->start();
  close_revision();
}

const TickReport& Simulation::tick() {
  const TickReport& report = app_->tick();
  ++stamp_.tick;
  close_revision();
  answer_inputs();
  return report;
}

void Simulation::commit(const Write& write, Answer answer) {
  if (write.timeline != 0 && write.timeline != stamp_.timeline) {
    throw Refusal(Code::aborted, fmt::format("the write is for timeline {}, and this is {}",
                                             write.timeline, stamp_.timeline));
  }
  if (answer_repeat(write, answer)) return;

  Outcome outcome = apply(write.action);
  // What observers did in return belongs to this revision, or a paused world would never show it.
  app_->world().flush();
  close_revision();
  ++metrics_.writes;
  request_ids_.open(write);

  const auto* emit = std::get_if<EmitWrite>(&write.action);
  if (emit == nullptr || emit->skip_verdicts) {
    return settle(write.request_id, std::move(outcome), answer);
  }
  queued_inputs_.back().request_id = write.request_id;
  queued_inputs_.back().answer = std::move(answer);
}

bool Simulation::answer_repeat(const Write& write, Answer& answer) {
  RequestIds::Entry* earlier = request_ids_.find(write);
  if (earlier == nullptr) return false;
  if (earlier->outcome) {
    answer(earlier->outcome);
  } else {
    earlier->waiting.emplace_back(
        [answer = std::move(answer), lease = input_budget_.take(call_bytes)](const auto& outcome) {
          answer(outcome);
        });
  }
  ++metrics_.write_repeats;
  return true;
}

Outcome Simulation::apply(const Write::Action& action) {
  World& world = app_->world();
  Outcome outcome;
  std::visit(
      Cases{[&](const SpawnWrite& spawn) { outcome.spawned = apply_spawn(world, spawn); },
            [&](const DespawnWrite& despawn) { outcome.despawned = apply_despawn(world, despawn); },
            [&](const UpdateWrite& update) { apply_update(world, update); },
            [&](const EmitWrite& emit) { queue_inputs(emit); },
            [&](const Schema& schema) { world.define(schema); },
            [&](const SwitchWrite& flip) { app_->set_enabled(flip.system, flip.enabled); }},
      action);
  return outcome;
}

void Simulation::queue_inputs(const EmitWrite& emit) {
  QueuedInputs queued{.lease = input_budget_.take(emit.queue_bytes)};
  for (const Value& input : emit.inputs) {
    queued.receipts.push_back(app_->world().emit_tracked(input));
  }
  queued_inputs_.push_back(std::move(queued));
}

void Simulation::answer_inputs() {
  for (QueuedInputs& queued : queued_inputs_) {
    Outcome outcome;
    for (const Receipt& receipt : queued.receipts) {
      ++*input_counts_.at(outcome.verdicts.emplace_back(receipt.verdict().value()).outcome);
    }
    queued.lease.reset();
    if (queued.answer) settle(queued.request_id, std::move(outcome), queued.answer);
  }
  queued_inputs_.clear();
}

void Simulation::settle(const std::string& request_id, Outcome outcome, const Answer& answer) {
  outcome.stamp = stamp_;
  const auto shared = std::make_shared<const Outcome>(std::move(outcome));
  request_ids_.settle(request_id, shared);
  metrics_.request_ids = request_ids_.size();
  answer(shared);
}

void Simulation::close_revision() {
  ++stamp_.revision;
  if (!catalog()->describes(world())) {
    ++stamp_.schema_version;
    catalog_ = std::make_shared<const Catalog>(world());
  }
  meter_->on_revision(world());

  Revision revision{stamp_, recorder_.take()};
  const bool has_changes = !revision.changes.empty();
  log_.append(std::move(revision));
  if (has_changes) on_changes_();
}

}  // namespace orrery::server
