#pragma once

#include <chrono>
#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "schedule/plan.hpp"
#include "schedule/span_log.hpp"
#include "world/game_code_scope.hpp"
#include "world/world_core.hpp"

namespace orrery::detail {

/// Starts each tick: delivers the timers that are due, and then the events that have a handler, in
/// order of arrival. Each delivery is one transaction, on the thread that ticks.
class HandlerRunner {
 public:
  HandlerRunner(WorldCore& core, SpanLog& spans) : core_(core), spans_(spans) {}

  /// Takes the handlers of a new schedule.
  void analyze(const PhasePlan& phase);
  /// Returns the time that the handlers took.
  std::chrono::nanoseconds run();

 private:
  using Clock = SystemRun::Clock;

  struct Handler {
    System* system;
    EventQueue* queue;
    /// The resources that it takes by reference, and so may write.
    std::vector<const Type*> resources;
    /// The events of this tick that it has yet to get, as indices in the readable batch.
    std::size_t next = 0;
    std::size_t end = 0;

    [[nodiscard]] std::uint64_t next_arrival() const {
      return queue->readable().origin(next).arrival;
    }
  };

  /// Consecutive deliveries to one handler, which are timed and digested together.
  class DeliveryRun {
   public:
    DeliveryRun(HandlerRunner& runner, Handler& handler);
    DeliveryRun(const DeliveryRun&) = delete;
    DeliveryRun& operator=(const DeliveryRun&) = delete;
    ~DeliveryRun();

    [[nodiscard]] const Handler& handler() const { return handler_; }
    /// Runs the handler for one event of its readable batch.
    void deliver(std::size_t index);

   private:
    /// The hand-off that is being handled: its message with this world's handles, and those.
    struct HandOff {
      Value message;
      std::map<Entity, Entity> handles{};
    };

    /// Returns whether the event has left with a hand-off, and so is not to be handled here.
    [[nodiscard]] bool send_after_sender(std::size_t index);
    void begin_message(IncomingMessage& message);
    void end_hand_off(std::size_t index);
    void begin_answer(const EventOrigin& origin);
    void roll_back(std::size_t index, const std::string& error);

    HandlerRunner& runner_;
    WorldCore& core_;
    Handler& handler_;
    GameCodeScope game_code_;
    ChecksumBuilder::Scope writes_;
    IterContext iter_;
    std::uint32_t deliveries_ = 0;
    std::optional<HandOff> hand_off_;
  };

  [[nodiscard]] Handler* handler_of(const Type& type);
  [[nodiscard]] TimerEntry* next_due_timer();
  void reject_unhandled_messages();
  void deliver_timers();
  void deliver_events();
  void apply_observers_changes();

  WorldCore& core_;
  SpanLog& spans_;
  /// In order of name.
  std::vector<Handler> handlers_;
  /// The handlers that still have events in this tick.
  std::vector<Handler*> waiting_;
  /// When the latest DeliveryRun ended, and how many this tick has had.
  Clock::time_point now_;
  std::size_t delivery_runs_ = 0;
};

}  // namespace orrery::detail
