#include "schedule/handler_runner.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "schema/digest.hpp"
#include "schema/errors.hpp"

namespace orrery::detail {
namespace {

/// Inputs of alternating types make a turn each, so later turns get no span of their own.
constexpr std::size_t max_turn_spans = 1024;
/// Bounds a chain of observers whose changes set off each other for ever.
constexpr int max_flushes = 8;

void begin_run(System& handler, std::uint64_t tick) {
  handler.ran = false;
  handler.run.seed = digest(handler.random_key, tick);
  handler.run.busy = {};
  handler.run.error.clear();
  handler.run.row_throws = 0;
}

}  // namespace

void HandlerRunner::analyze(const PhasePlan& phase) {
  handlers_.clear();
  for (const Type* type : core_.registry.types()) {
    if (is_message(*type)) core_.events.of(*type).has_handler = false;
  }
  for (const PhasePlan::Step& step : phase.steps) {
    Handler& handler =
        handlers_.emplace_back(Handler{step.system, &core_.events.of(*step.system->handled), {}});
    handler.queue->has_handler = true;
    for (const Access& access : step.system->signature.accesses) {
      if (access.writes && is_resource(*access.type)) handler.resources.push_back(access.type);
    }
  }
  waiting_.reserve(handlers_.size());
}

std::chrono::nanoseconds HandlerRunner::run() {
  if (handlers_.empty() && core_.storage.timers.size() == 0) return {};
  core_.checksum.begin_stage(static_cast<std::size_t>(Phase::handlers));
  const Clock::time_point start = now_ = Clock::now();
  turns_ = 0;
  for (Handler& handler : handlers_) {
    begin_run(*handler.system, core_.tick.number);
    handler.next = handler.queue->first_of_tick();
    handler.end = handler.queue->readable().size();
  }
  if (!handlers_.empty()) apply_observers_changes();
  // No commit can rebase the change ticks, so that gets its chance here.
  core_.storage.advance_clock();
  deliver_timers();
  deliver_events();
  for (const Handler& handler : handlers_) {
    handler.system->body->params().finish();
    SystemRun& run = handler.system->run;
    if (run.row_throws > 1) run.error += "; " + std::to_string(run.row_throws) + " throws in all";
  }
  return now_ - start;
}

HandlerRunner::Handler* HandlerRunner::handler_of(const Type& type) {
  const auto found = std::ranges::find(
      handlers_, &type, [](const Handler& handler) { return handler.system->handled; });
  return found == handlers_.end() ? nullptr : &*found;
}

// Timers wait, and are not lost, while nothing could take them: their handler is disabled, the host
// refuses their type, or no plugin names it any more.
TimerEntry* HandlerRunner::next_due_timer() {
  TimerEntry* first = nullptr;
  for (const auto& [id, queue] : core_.storage.timers.queues()) {
    if (queue.by_turn.empty()) continue;
    TimerEntry* const timer = queue.by_turn.begin()->second;
    if (timer->due > core_.tick.number || (first != nullptr && first->turn() < timer->turn())) {
      continue;
    }
    const Handler* const handler = handler_of(queue.type);
    const bool held = (handler != nullptr && !handler->system->enabled) ||
                      core_.events.of(queue.type).refused || !core_.registry.has_struct(queue.type);
    if (!held) first = timer;
  }
  return first;
}

// Timers are taken one at a time, since a handler may cancel a later one of the same tick.
void HandlerRunner::deliver_timers() {
  TimerStore& timers = core_.storage.timers;
  std::optional<Turn> turn;
  while (TimerEntry* const timer = next_due_timer()) {
    Handler* const handler = handler_of(*timer->type);
    const std::size_t index = core_.events.of(*timer->type).deliver_now(*timer);
    timer->period == 0 ? timers.erase(*timer)
                       : timers.reschedule(*timer, core_.tick.number + timer->period);
    if (handler == nullptr) continue;
    if (!turn || &turn->handler() != handler) turn.emplace(*this, *handler);
    turn->deliver(index);
  }
}

void HandlerRunner::deliver_events() {
  for (Handler& handler : handlers_) {
    if (handler.next == handler.end) continue;
    if (handler.system->enabled) {
      waiting_.push_back(&handler);
      continue;
    }
    const std::string reason = "the " + label_of(*handler.system) + " is disabled";
    for (; handler.next < handler.end; ++handler.next) {
      handler.queue->readable().reject(handler.next, Verdict::Outcome::unread, reason);
    }
  }
  while (!waiting_.empty()) {
    const auto first = std::ranges::min_element(waiting_, {}, &Handler::next_arrival);
    Handler& handler = **first;
    std::uint64_t others_from = std::numeric_limits<std::uint64_t>::max();
    for (const Handler* other : waiting_) {
      if (other != &handler) others_from = std::min(others_from, other->next_arrival());
    }
    Turn turn(*this, handler);
    do {
      turn.deliver(handler.next++);
    } while (handler.next < handler.end && handler.next_arrival() < others_from);
    if (handler.next == handler.end) waiting_.erase(first);
  }
}

// If these changes waited for the end of the phase, they would overwrite those of later handlers.
void HandlerRunner::apply_observers_changes() {
  for (int flushes = 0; flushes < max_flushes && core_.mutations.has_queued(); ++flushes) {
    core_.mutations.flush();
  }
}

HandlerRunner::Turn::Turn(HandlerRunner& runner, Handler& handler)
    : runner_(runner),
      core_(runner.core_),
      handler_(handler),
      game_code_(GameCodeScope::Kind::handler, handler.system->plugin, handler.system->name),
      writes_(core_.checksum, ChecksumBuilder::Kind::handler, handler.system->name),
      iter_{.scratch = &core_.scratch} {}

HandlerRunner::Turn::~Turn() {
  System& system = *handler_.system;
  const Clock::time_point start = std::exchange(runner_.now_, Clock::now());
  if (!std::exchange(system.ran, true)) system.run.start = start;
  system.run.end = runner_.now_;
  system.run.busy += runner_.now_ - start;
  if (runner_.turns_++ >= max_turn_spans) return;
  SpanLog& spans = runner_.spans_;
  spans.add_slots(1)[0] = {.system = static_cast<std::uint32_t>(system.number),
                           .rows = deliveries_,
                           .start = spans.since_start(start),
                           .end = spans.since_start(runner_.now_)};
}

void HandlerRunner::Turn::deliver(std::size_t index) {
  EventBatch& batch = handler_.queue->readable();
  const EventOrigin& origin = batch.origin(index);
  const void* const record = batch.record(index);
  TransactionManager& transactions = core_.transactions;
  transactions.delivery = {{&batch, index, record}, origin.sender, origin.timer()};
  iter_.seed = handler_.system->run.seed + 2 * origin.arrival + (origin.from_timer ? 1 : 0);
  game_code_.set_event(*handler_.queue, record);
  ++deliveries_;

  transactions.begin();
  try {
    for (const Type* resource : handler_.resources) borrow_resource(core_, *resource);
    handler_.system->body->run(iter_);
  } catch (const Refusal&) {
    return roll_back(index, {});
  } catch (...) {
    return roll_back(index, current_exception_message());
  }
  if (transactions.refusal) [[unlikely]] {
    return roll_back(index, {});
  }
  transactions.commit();
  if (core_.mutations.has_queued()) runner_.apply_observers_changes();
}

void HandlerRunner::Turn::roll_back(std::size_t index, const std::string& error) {
  TransactionManager& transactions = core_.transactions;
  transactions.roll_back();
  if (const auto reason = std::exchange(transactions.refusal, std::nullopt)) {
    return transactions.delivery.event.cancel(*reason);
  }
  System& system = *handler_.system;
  system.run.fail(error);
  ++system.run.row_throws;
  handler_.queue->readable().reject(index, Verdict::Outcome::failed,
                                    label_of(system) + " threw: " + error);
}

}  // namespace orrery::detail
