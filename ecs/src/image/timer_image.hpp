// The section of an image that holds the timers.
#pragma once

#include "image/migration.hpp"
#include "image/writer.hpp"

namespace orrery::detail {

void save_timers(const WorldCore& core, ImageWriter& out);
/// The world must have its entities and its tick. If the image's `tick_rate` is not the world's,
/// each timer keeps its time and not its ticks.
void restore_timers(WorldCore& core, ImageReader& in, Migration& migration, double tick_rate);
/// Adds a note for each type whose timers cannot be delivered, since no plugin names it.
void note_waiting_timers(const WorldCore& core, std::vector<std::string>& notes);

}  // namespace orrery::detail
