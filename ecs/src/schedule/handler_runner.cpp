#include "schedule/handler_runner.hpp"

#include <algorithm>
#include <limits>
#include <set>
#include <utility>

#include "schema/errors.hpp"

namespace orrery::detail {
namespace {

/// Inputs of alternating types make a DeliveryRun each, so the later runs get no span of their own.
constexpr std::size_t max_delivery_spans = 1024;
/// Bounds the work when observers keep triggering each other.
constexpr int max_flushes = 8;

/// Adds the likely cause to an error about the null entity: the event has no sender.
std::string with_hint(const std::string& error, const EventOrigin& origin) {
  if (origin.sender || error != not_alive({}).what()) return error;
  return error +
         (origin.timer != TimerId{} ? " (this timer has no owner)" : " (this input has no sender)");
}

}  // namespace

void HandlerRunner::analyze(const PhasePlan& phase) {
  handlers_.clear();
  for (const Type* type : core_.registry.types()) {
    if (is_message(*type)) core_.events.of(*type).handler_enabled = nullptr;
  }
  for (const PhasePlan::Step& step : phase.steps) {
    Handler& handler =
        handlers_.emplace_back(Handler{step.system, &core_.events.of(*step.system->handled), {}});
    handler.queue->handler_enabled = &step.system->enabled;
    handler.queue->holds_answers = step.system->answers.message != nullptr;
    for (const Access& access : step.system->signature.accesses) {
      if (access.writes && is_resource(*access.type)) handler.resources.push_back(access.type);
    }
  }
  waiting_.reserve(handlers_.size());
}

std::chrono::nanoseconds HandlerRunner::run() {
  core_.outbox.departures.clear();
  core_.incoming.arrivals.clear();
  if (!core_.incoming.waiting.empty()) reject_unhandled_messages();
  if (handlers_.empty() && core_.storage.timers.size() == 0) {
    core_.incoming.waiting.clear();
    return {};
  }
  core_.checksum.begin_stage(static_cast<std::size_t>(Phase::handlers));
  const Clock::time_point start = now_ = Clock::now();
  delivery_runs_ = 0;
  for (Handler& handler : handlers_) {
    handler.system->ran = false;
    handler.system->begin_run(core_.tick.number);
    handler.next = handler.queue->first_of_tick();
    handler.end = handler.queue->readable().size();
  }
  if (!handlers_.empty()) apply_observers_changes();
  // A rebase of the change ticks cannot happen in a commit, so one that is due happens here.
  core_.storage.advance_clock();
  deliver_timers();
  deliver_events();
  core_.incoming.waiting.clear();
  for (const Handler& handler : handlers_) {
    handler.system->body->params().finish();
    handler.system->run.describe_other_throws();
  }
  return now_ - start;
}

// A system would get such a message without its entities, and might give its verdict much later.
void HandlerRunner::reject_unhandled_messages() {
  std::set<const Type*> unhandled;
  for (const auto& [arrival, message] : core_.incoming.waiting) {
    if (!core_.events.of(*message.type).has_handler()) unhandled.insert(message.type);
  }
  for (const Type* type : unhandled) {
    EventQueue& queue = core_.events.of(*type);
    const std::string reason =
        "the world " + quote(core_.options.name) + " has no handler for " + type->name();
    for (std::size_t i = queue.first_of_tick(); i < queue.readable().size(); ++i) {
      if (core_.incoming.waiting.erase(queue.readable().origin(i).arrival) == 0) continue;
      queue.readable().reject(i, Verdict::Outcome::unread, reason);
    }
  }
}

HandlerRunner::Handler* HandlerRunner::handler_of(const Type& type) {
  const auto found = std::ranges::find(
      handlers_, &type, [](const Handler& handler) { return handler.system->handled; });
  return found == handlers_.end() ? nullptr : &*found;
}

TimerEntry* HandlerRunner::next_due_timer() {
  TimerEntry* first = nullptr;
  for (const auto& [id, queue] : core_.storage.timers.queues()) {
    if (queue.by_due.empty()) continue;
    TimerEntry* const timer = queue.by_due.begin()->second;
    if (timer->due > core_.tick.number || (first != nullptr && first->order() < timer->order())) {
      continue;
    }
    if (!core_.holds_back_timers(queue.type)) first = timer;
  }
  return first;
}

// Timers are taken one at a time, since a handler may cancel a later one of the same tick.
void HandlerRunner::deliver_timers() {
  TimerStore& timers = core_.storage.timers;
  std::optional<DeliveryRun> deliveries;
  while (TimerEntry* const timer = next_due_timer()) {
    Handler* const handler = handler_of(*timer->type);
    const std::size_t index = core_.events.of(*timer->type).deliver_now(*timer);
    timer->period == 0 ? timers.erase(*timer)
                       : timers.reschedule(*timer, core_.tick.number + timer->period);
    if (handler == nullptr) continue;
    if (!deliveries || &deliveries->handler() != handler) deliveries.emplace(*this, *handler);
    deliveries->deliver(index);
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
    DeliveryRun deliveries(*this, handler);
    do {
      deliveries.deliver(handler.next++);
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

HandlerRunner::DeliveryRun::DeliveryRun(HandlerRunner& runner, Handler& handler)
    : runner_(runner),
      core_(runner.core_),
      handler_(handler),
      game_code_(GameCodeScope::Kind::handler, handler.system->plugin, handler.system->name),
      writes_(core_.checksum, ChecksumBuilder::Kind::handler, handler.system->name),
      iter_{.seed = handler.system->run.seed, .scratch = &core_.scratch} {}

HandlerRunner::DeliveryRun::~DeliveryRun() {
  core_.cause = {};
  System& system = *handler_.system;
  const Clock::time_point start = std::exchange(runner_.now_, Clock::now());
  system.ran = true;
  system.run.start = std::min(system.run.start, start);
  system.run.end = runner_.now_;
  system.run.busy += runner_.now_ - start;
  if (runner_.delivery_runs_++ >= max_delivery_spans) return;
  SpanLog& spans = runner_.spans_;
  spans.add_slots(1)[0] = {.system = static_cast<std::uint32_t>(system.number),
                           .rows = deliveries_,
                           .start = spans.since_start(start),
                           .end = spans.since_start(runner_.now_)};
}

void HandlerRunner::DeliveryRun::deliver(std::size_t index) {
  EventBatch& batch = handler_.queue->readable();
  const EventOrigin& origin = batch.origin(index);
  const void* const record = batch.record(index);
  if (handler_.queue->follows_sender && send_after_sender(index)) [[unlikely]] {
    return;
  }
  TransactionManager& transactions = core_.transactions;
  transactions.delivery = {{&batch, index, record}, origin.sender, origin.timer};
  core_.cause = origin.culprit();
  iter_.job_index = static_cast<std::uint32_t>(index - handler_.queue->first_of_tick());
  game_code_.set_event(*handler_.queue, record);
  ++deliveries_;

  IncomingMessage* const message = core_.incoming.find(origin.arrival);
  transactions.begin();
  try {
    if (message != nullptr) begin_message(*message);
    if (handler_.queue->holds_answers) begin_answer(origin);
    for (const Type* resource : handler_.resources) borrow_resource(core_, *resource);
    handler_.system->body->run(iter_);
  } catch (const Refusal&) {
    return roll_back(index, {});
  } catch (...) {
    return roll_back(index, with_hint(current_exception_message(), origin));
  }
  if (transactions.refusal) [[unlikely]] {
    return roll_back(index, {});
  }
  transactions.commit();
  if (message != nullptr && hand_off_) end_hand_off(index);
  if (core_.mutations.has_queued()) runner_.apply_observers_changes();
}

// The game relies on a Disconnect, which would have a dead sender here. An event whose emitter
// waits for the verdict stays, since that verdict must be final.
bool HandlerRunner::DeliveryRun::send_after_sender(std::size_t index) {
  EventBatch& batch = handler_.queue->readable();
  const Entity sender = batch.origin(index).sender;
  if (!core_.storage.entities.held(sender) || batch.find_tracked(index) != nullptr ||
      !core_.outbox.send_along(sender, {batch.type(), batch.record(index)})) {
    return false;
  }
  batch.reject(index, Verdict::Outcome::unread, "it has gone along with its sender");
  return true;
}

// The event keeps the sender's handles until the commit, since a crash is blamed on it as it came.
void HandlerRunner::DeliveryRun::begin_message(IncomingMessage& message) {
  Delivery& delivery = core_.transactions.delivery;
  delivery.origin = message.from;
  hand_off_.reset();
  if (message.group.members.empty()) return;
  const Entity root = message.group.members[0].entity;
  HandOff& hand_off = hand_off_.emplace(HandOff{{*message.type, delivery.event.record}});
  try {
    hand_off.handles = spawn_group(core_, std::move(message.group), hand_off.message);
  } catch (const Error& error) {
    core_.transactions.refusal = "in the world " + quote(core_.options.name) + ", " + error.what();
    throw Refusal{};  // NOLINT(hicpp-exception-baseclass)
  }
  delivery.event.record = hand_off.message.record();
  core_.cause = delivery.sender = hand_off.handles.at(root);
}

void HandlerRunner::DeliveryRun::end_hand_off(std::size_t index) {
  EventBatch& batch = handler_.queue->readable();
  HandOff& hand_off = hand_off_.value();
  batch.type().layout().assign(batch.record(index), hand_off.message.record());
  batch.origin(index).sender = core_.transactions.delivery.sender;
  core_.incoming.arrivals.emplace(batch.origin(index).arrival, std::move(hand_off.handles));
}

// An Answer is a repeating timer that no entity owns, since it must outlive its sender.
void HandlerRunner::DeliveryRun::begin_answer(const EventOrigin& origin) {
  if (origin.timer == TimerId{}) return;
  core_.transactions.delivery.sender = origin.culprit();
  core_.timers.cancel(origin.timer);
}

void HandlerRunner::DeliveryRun::roll_back(std::size_t index, const std::string& error) {
  TransactionManager& transactions = core_.transactions;
  transactions.roll_back();
  System& system = *handler_.system;
  if (auto reason = std::exchange(transactions.refusal, std::nullopt)) {
    transactions.delivery.event.cancel(*reason);
    ++system.refusals;
    system.last_refusal = *std::move(reason);
    return;
  }
  system.run.fail(error);
  ++system.run.row_throws;
  handler_.queue->readable().reject(index, Verdict::Outcome::failed,
                                    label_of(system) + " threw: " + error);
}

}  // namespace orrery::detail
