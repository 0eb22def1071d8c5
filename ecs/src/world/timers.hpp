#pragma once

#include "orrery/tick.hpp"
#include "orrery/timer.hpp"
#include "orrery/value.hpp"
#include "orrery/world_options.hpp"
#include "storage/undo_log.hpp"

namespace orrery::detail {

/// Sets and cancels a world's timers, whose delays it turns into ticks.
class Timers {
 public:
  Timers(TimerStore& store, UndoLog& undo_log, const WorldOptions& options, const Tick& tick,
         const double& tick_rate, const Entity& cause)
      : store_(store),
        undo_log_(undo_log),
        options_(options),
        tick_(tick),
        tick_rate_(tick_rate),
        cause_(cause) {}

  /// The owner must be null, alive or reserved. Throws for a bad delay, and at the limit.
  TimerId set(const Type& type, const void* event, TimerDelay delay, bool repeats, Entity owner);
  /// The time until the first delivery, and between later ones. A period of 0 means no later ones.
  struct Times {
    TimerDelay delay;
    TimerDelay period;
  };
  TimerId set(const Type& type, const void* event, Times times, Entity owner);

  // The next two are for use between ticks. They ignore the limit, and cannot be undone.

  /// Sets a timer that no entity owns.
  void set_for_host(const Value& event, Times times, Entity cause);
  /// Sets a timer again, under an id that has been given before and is not in use.
  void restore(TimerId id, const Value& event, Times times, Entity owner);

  bool cancel(TimerId timer);
  [[nodiscard]] std::optional<TimerDelay> remaining(TimerId timer) const;

 private:
  [[nodiscard]] std::uint64_t ticks_in(TimerDelay delay) const;
  TimerEntry& insert(TimerEntry header, const void* event, Times times);

  TimerStore& store_;
  UndoLog& undo_log_;
  const WorldOptions& options_;
  const Tick& tick_;
  const double& tick_rate_;
  const Entity& cause_;
};

}  // namespace orrery::detail
