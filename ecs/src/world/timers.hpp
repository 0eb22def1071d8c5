#pragma once

#include "orrery/tick.hpp"
#include "orrery/timer.hpp"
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
  bool cancel(TimerId timer);
  [[nodiscard]] std::optional<TimerDelay> remaining(TimerId timer) const;

 private:
  [[nodiscard]] std::uint64_t ticks_in(TimerDelay delay) const;

  TimerStore& store_;
  UndoLog& undo_log_;
  const WorldOptions& options_;
  const Tick& tick_;
  const double& tick_rate_;
  const Entity& cause_;
};

}  // namespace orrery::detail
