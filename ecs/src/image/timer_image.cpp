#include "image/timer_image.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "schema/component_ref_fields.hpp"

namespace orrery::detail {
namespace {

constexpr std::size_t timers_per_block = 1024;
constexpr std::size_t timer_header_bytes = 40;

void save_timer_block(ImageWriter& out, std::vector<TimerEntry*>& timers) {
  if (timers.empty()) return;
  std::vector<const void*> events(timers.size());
  std::ranges::transform(timers, events.begin(), &TimerEntry::record);
  out.count(timers.size());
  out.type(*timers[0]->type);
  out.column(timers, &TimerEntry::id);
  out.column(timers, &TimerEntry::due);
  out.column(timers, &TimerEntry::period);
  out.column(timers, &TimerEntry::owner);
  out.column(timers, &TimerEntry::cause);
  out.records(*timers[0]->type, events);
  timers.clear();
}

std::uint64_t scaled_ticks(std::uint64_t ticks, double factor) {
  if (ticks == 0 || factor == 1) return ticks;
  const double scaled = std::round(static_cast<double>(ticks) * factor);
  return static_cast<std::uint64_t>(scaled >= 1 ? std::min(scaled, 1e18) : 1);
}

}  // namespace

// Timers are saved in id order, which is quickest because it is close to their order in memory.
void save_timers(const WorldCore& core, ImageWriter& out) {
  out.put(core.storage.timers.last_id);
  std::map<std::uint32_t, std::vector<TimerEntry*>> blocks;
  core.storage.timers.each([&](TimerEntry& timer) {
    std::vector<TimerEntry*>& block = blocks[timer.type->id()];
    block.push_back(&timer);
    if (block.size() == timers_per_block) save_timer_block(out, block);
  });
  for (auto& [type, block] : blocks) save_timer_block(out, block);
  out.count(0);
}

void restore_timers(WorldCore& core, ImageReader& in, Migration& migration, double tick_rate) {
  TimerStore& timers = core.storage.timers;
  timers.last_id = in.get<std::uint64_t>();
  const double factor = core.tick_rate / tick_rate;
  const std::uint64_t now = core.tick.number;
  while (const std::size_t rows = in.count(timer_header_bytes)) {
    const TypeMapping& mapping = migration.mapping(in);
    require_well_formed(mapping.stored.kind >= Kind::event, "a timer has no event");
    const auto ids = in.array<TimerId>(rows);
    const auto dues = in.array<std::uint64_t>(rows);
    const auto periods = in.array<std::uint64_t>(rows);
    const auto owners = in.array<Entity>(rows);
    const auto causes = in.array<Entity>(rows);
    const std::optional<Patch> events = migration.read(in, mapping, rows);
    for (std::size_t row = 0; events && row < rows; ++row) {
      const Entity owner = owners[row];
      const EntityIndex& entities = core.storage.entities;
      require_well_formed(ids[row] != TimerId{} && ids[row] <= TimerId{timers.last_id} &&
                              timers.find(ids[row]) == nullptr,
                          "a timer has no id of its own");
      require_well_formed(!owner || entities.alive(owner) || entities.reserved(owner),
                          "a timer belongs to no entity");
      require_well_formed(periods[row] >> 62 == 0, "a timer's period is too long");
      const std::uint64_t due =
          dues[row] <= now ? dues[row] : now + scaled_ticks(dues[row] - now, factor);
      TimerEntry& timer = timers.insert(
          {ids[row], due, scaled_ticks(periods[row], factor), owner, causes[row], mapping.target},
          mapping.target->layout().defaults());
      assign_to_record(timer.record(), ref_to_patch(*events), row);
    }
  }
}

void note_waiting_timers(const WorldCore& core, std::vector<std::string>& notes) {
  for (const auto& [id, queue] : core.storage.timers.queues()) {
    if (core.registry.has_struct(queue.type)) continue;
    notes.push_back(queue.type.name());
    notes.back()
        .append(": its timers (")
        .append(std::to_string(queue.by_due.size()))
        .append(") wait until a plugin names it, or renames it");
  }
}

}  // namespace orrery::detail
