#include "players/frame_encoder.hpp"

#include <algorithm>
#include <cmath>

#include "players/server_records.hpp"

namespace orrery::server {
namespace {

/// Other players' frames push an encoder's memory out of the cache between two of its own.
template <class T>
void prefetch(const T* first, std::size_t count = 1) {
  const auto* const bytes = reinterpret_cast<const char*>(first);
  for (std::size_t at = 0; at < count * sizeof(T); at += 64) __builtin_prefetch(bytes + at);
}

/// Returns the row's types and links, less what is hidden.
SlotSource::Override override_for(const ReplicaRows& rows, const SlotSource& source, Entity entity,
                                  const Hidden& hidden) {
  SlotSource::Override result;
  if (hidden.entities.contains(entity.id())) return result;
  const auto hidden_types = hidden.types.find(entity.id());
  const auto shows_type = [&](std::uint8_t type) {
    return hidden_types == hidden.types.end() || !hidden_types->second.test(type);
  };
  std::ranges::copy_if(source.table->types, std::back_inserter(result.types), shows_type);

  const auto all_links = rows.links_by_source.find(entity.id());
  if (all_links == rows.links_by_source.end()) return result;
  for (const ReplicaRows::Links& links : all_links->second) {
    if (!shows_type(links.type)) continue;
    std::optional<Bytes> packed =
        pack_links(links, [&](Entity target) { return !hidden.entities.contains(target.id()); });
    if (!packed) continue;
    result.types.insert(std::ranges::upper_bound(result.types, links.type), links.type);
    result.links.push_back(*std::move(packed));
  }
  return result;
}

/// Starts a slot that lies `gap` past the one that would be next. Most follow the one before, so
/// that start is returned instead, to go out with their changes.
BitWriter::Code start_slot(BitWriter& out, std::int64_t gap) {
  if (gap == 0) return {0b11, 2};
  out.bit(true);
  out.sint(gap);
  return {};
}

/// How fast an entity gathers priority: 4 at the player's side, and 0.8 at the edge of the range.
float closeness(const SlotSource& source, const std::optional<std::array<double, 3>>& centre,
                double radius) {
  double share = source.reach == Reach::own ? 0 : 1;
  const auto at = source.reach == Reach::nearby ? source.table->position(source.row) : std::nullopt;
  if (at && centre) share = std::sqrt(Sphere{*centre}.squared_distance_to(*at)) / radius;
  return static_cast<float>(1 / (0.25 + (share < 1 ? share : 1)));
}

}  // namespace

FrameEncoder::Result FrameEncoder::encode(const PlayerFrame& frame, std::string& message) {
  prefetch(frame.rows_in_range.data(), frame.rows_in_range.size());
  prefetch(seen_.data(), seen_.size());
  prefetch(likeness_.data(), likeness_.size());
  // A thread encodes one frame at a time, so its connections share this memory.
  thread_local BitWriter out;
  thread_local std::vector<SlotSource> sources;
  thread_local std::deque<SlotSource::Override> overrides;
  thread_local std::vector<Seen> seen;
  thread_local std::vector<std::uint32_t> order;
  out.rewind(0);
  seen.clear();
  sources.assign(slots_.size(), {});
  overrides.clear();
  const SharedRange* const range = frame.shared->range.get();
  const SharedChanges* const changes = range == nullptr ? nullptr : range->changes.get();
  if (changes_ && (changes == nullptr || !changes->follows(*changes_))) stop_sharing();
  Pass pass{frame, out, sources, overrides, seen, order, seen_, changes};

  const std::uint64_t tick = frame.shared->tick;
  const std::uint64_t since = seen_tick_ == 0 ? 0 : tick - seen_tick_;
  seen_tick_ = tick;
  out.uint(tick - tick_);
  out.uint(since);
  out.uint(frame.applied - applied_);
  const bool possessed = frame.controlled != controlled_;
  out.bit(possessed);
  if (possessed) out.entity(frame.controlled);

  const ReplicaRows nearby(*frame.shared->schema, frame.nearby.copy, Reach::nearby);
  see_all(pass, nearby);
  const bool any_left = write_leaves(pass);
  seen_ = seen;
  const bool complete = write_updates(pass, bytes_per_tick_ * static_cast<double>(since));
  out.bit(false);
  out.bit(complete);
  if (changes != nullptr) changes_ = range->changes;

  const bool moves = any_left || pass.updates != 0;
  if (moves || moving_ || possessed || frame.applied != applied_ || complete != complete_) {
    append_frame(message, out.finish());
    tick_ = tick;
    applied_ = frame.applied;
    controlled_ = frame.controlled;
    complete_ = complete;
    moving_ = moves;
  }
  return {pass.updates, complete};
}

void FrameEncoder::stop_sharing() {
  for (std::uint32_t number = 0; number < slots_.size(); ++number) detach(number);
  changes_ = nullptr;
}

void FrameEncoder::detach(std::uint32_t number) {
  if (std::exchange(likeness_[number], Likeness::different) != Likeness::equal) return;
  slots_[number].copy = changes_->baseline_of(slots_[number].entity);
}

// The nearer view comes first, since it holds all that a farther one does.
void FrameEncoder::see_all(Pass& pass, const ReplicaRows& nearby) {
  const SharedFrame& shared = *pass.frame.shared;
  see(pass, shared.own, {.table = &shared.resources});
  for (const Entity entity : pass.frame.own) {
    const SharedFrame::Row& found = shared.own_rows.at(entity.id());
    see(pass, shared.own, {.table = found.table, .row = found.row});
    if (entity != pass.frame.controlled || pass.seen.back().entity != entity) continue;
    pass.own_slot = pass.seen.back().slot;
    prefetch(&slots_[pass.own_slot]);
  }
  shared.range ? see_range(pass, *shared.range) : see_tables(pass, nearby, Reach::nearby);
  see_tables(pass, shared.everywhere, Reach::everywhere);
}

void FrameEncoder::see_tables(Pass& pass, const ReplicaRows& rows, Reach reach) {
  for (const ReplicaTable& table : rows.tables) {
    const bool is_plain =
        pass.frame.hidden.empty() && rows.links_by_source.empty() && !table.types.empty();
    for (std::uint32_t row = 0; row < table.entities.size(); ++row) {
      is_plain ? place(pass, table.entities[row], {&table, nullptr, row, reach})
               : see(pass, rows, {&table, nullptr, row, reach});
    }
  }
}

void FrameEncoder::see_range(Pass& pass, const SharedRange& range) {
  const auto shows_nothing = [](const ReplicaTable& table) { return table.types.empty(); };
  const bool is_plain = pass.frame.hidden.empty() && range.tables.links_by_source.empty() &&
                        std::ranges::none_of(range.tables.tables, shows_nothing);
  for (const PositionScan::Row row : pass.frame.rows_in_range) {
    const auto& [entity, source] = range.rows[row];
    is_plain ? place(pass, entity, source) : see(pass, range.tables, source);
  }
}

void FrameEncoder::see(Pass& pass, const ReplicaRows& rows, SlotSource source) {
  const std::span entities = source.table->entities;
  const Entity entity = entities.empty() ? Entity{} : entities[source.row];
  const Hidden& hidden = pass.frame.hidden;
  if ((!hidden.empty() &&
       (hidden.entities.contains(entity.id()) || hidden.types.contains(entity.id()))) ||
      (!rows.links_by_source.empty() && rows.links_by_source.contains(entity.id()))) {
    source.shared_row = SlotSource::not_shared;
    source.override = &pass.overrides.emplace_back(override_for(rows, source, entity, hidden));
  }
  if (!entity || !source.types().empty()) place(pass, entity, source);
}

[[gnu::always_inline]] inline void FrameEncoder::place(Pass& pass, Entity entity,
                                                       const SlotSource& source) {
  const std::uint32_t number = slot_for(pass, entity);
  if (number == pass.sources.size()) pass.sources.emplace_back();
  if (pass.sources[number].table == nullptr) pass.sources[number] = source;
}

// Views keep their order from frame to frame, so most rows need no look-up in the map, whose memory
// has left the cache by then.
[[gnu::always_inline]] inline std::uint32_t FrameEncoder::slot_for(Pass& pass, Entity entity) {
  constexpr std::size_t most_skipped = 8;
  const std::size_t tried = std::min(pass.expected.size(), most_skipped);
  std::size_t skipped = 0;
  while (skipped < tried && pass.expected[skipped].entity != entity) ++skipped;
  const std::uint32_t number =
      skipped < tried ? pass.expected[skipped].slot : find_or_add_slot(entity);
  if (skipped < tried) pass.expected = pass.expected.subspan(skipped + 1);
  Seen& seen = pass.seen.emplace_back();
  seen.entity = entity;
  seen.slot = number;
  return number;
}

std::uint32_t FrameEncoder::find_or_add_slot(Entity entity) {
  const auto [entry, is_new] = slot_by_id_.try_emplace(entity.id());
  if (!is_new) return entry->second;
  if (free_slots_.empty()) {
    free_slots_.push_back(static_cast<std::uint32_t>(slots_.size()));
    slots_.emplace_back();
    likeness_.emplace_back();
  }
  entry->second = free_slots_.back();
  free_slots_.pop_back();
  slots_[entry->second].entity = entity;
  return entry->second;
}

// These are sent whatever the budget says, since the player may no longer see the entity.
bool FrameEncoder::write_leaves(Pass& pass) {
  std::vector<std::uint32_t> known;
  for (const auto [entity, number] : seen_) {
    if (pass.sources[number].table != nullptr || !slots_[number].entity) continue;
    if (slots_[number].sent) known.push_back(number);
    slot_by_id_.erase(entity.id());
    slots_[number] = {};
    likeness_[number] = Likeness::different;
    free_slots_.push_back(number);
  }
  pass.out.uint(known.size());
  for (const std::uint32_t number : known) pass.out.uint(number);
  return !known.empty();
}

bool FrameEncoder::write_updates(Pass& pass, double refill) {
  const auto written = [&] { return static_cast<double>(pass.out.position()) / 8; };
  // Prediction needs the player's entity in every frame that says which inputs were applied. It
  // may not use up the budget, though, or all the others would starve.
  const bool has_own = pass.own_slot != 0;
  if (has_own) write_slot(pass, pass.own_slot);
  const double first_part = written();
  credit_ = std::min(credit_ + refill, burst_bytes_) - std::min(first_part, refill / 2);

  std::vector<std::uint32_t>& order = pass.order;
  order.resize(pass.sources.size());
  const std::size_t written_first = has_own ? pass.own_slot : order.size();
  std::size_t count = 0;
  const auto is_due = [&](std::uint32_t number) {
    return pass.sources[number].table != nullptr && number != written_first;
  };
  for (std::uint32_t number = 0; number < order.size(); ++number) {
    order[count] = number;
    count += is_due(number) ? 1 : 0;
  }
  order.resize(count);
  // While all fit, the order of slots is the cheapest to write.
  if (!complete_) {
    gather_priority(pass, order);
    std::ranges::sort(order, {}, [&](std::uint32_t number) {
      return std::pair(-slots_[number].priority, number);
    });
  }
  const auto end =
      static_cast<std::size_t>(std::clamp(std::ceil(8 * (first_part + credit_)), 0.0, 1e18));
  const std::size_t done = write_slots(pass, order, end);
  for (const std::uint32_t number : std::span(order).subspan(done)) detach(number);
  credit_ -= written() - first_part;
  if (complete_) gather_priority(pass, std::span(order).subspan(done));
  return done == order.size();
}

std::size_t FrameEncoder::write_slots(Pass& pass, std::span<const std::uint32_t> numbers,
                                      std::size_t end) {
  constexpr std::size_t lookahead = 8;
  BitWriter& out = pass.out;
  std::size_t done = 0;
  for (; done < numbers.size() && out.position() < end; ++done) {
    const std::uint32_t number = numbers[done];
    const std::uint16_t row = pass.sources[number].shared_row;
    if (likeness_[number] != Likeness::different && row != SlotSource::not_shared) {
      const SharedChanges::Run run = pass.changes->run(row);
      if (!complete_) slots_[number].priority = 0;
      if (run.count == 0) continue;
      if (likeness_[number] == Likeness::equal) {
        out.append(start_slot(out, number - pass.last_slot - 1), pass.changes->bits(), run.first,
                   run.count);
        pass.last_slot = number;
        ++pass.updates;
        continue;
      }
    }
    if (done + lookahead < numbers.size()) prefetch(&slots_[numbers[done + lookahead]]);
    write_slot(pass, number);
  }
  return done;
}

inline void FrameEncoder::write_slot(Pass& pass, std::uint32_t number) {
  detach(number);
  Slot& slot = slots_[number];
  const SlotSource& source = pass.sources[number];
  slot.priority = 0;
  BitWriter& out = pass.out;
  const std::size_t start = out.position();
  BitWriter::Code prefix = start_slot(out, number - pass.last_slot - 1);
  if (!slot.sent && slot.entity) {
    out.put(std::exchange(prefix, {}));
    out.entity(slot.entity);
  }
  if (slot.copy.write_changes(out, prefix, *pass.frame.shared->schema, source)) {
    slot.sent = true;
    pass.last_slot = number;
    ++pass.updates;
  } else {
    out.rewind(start);
  }
  if (source.shared_row == SlotSource::not_shared) return;
  likeness_[number] = slot.copy.compare(pass.changes->baseline(source.shared_row));
  static const ReplicaSlot empty;
  if (likeness_[number] == Likeness::equal) slot.copy = empty;
}

void FrameEncoder::gather_priority(const Pass& pass, std::span<const std::uint32_t> numbers) {
  if (numbers.empty()) return;
  const SharedFrame& shared = *pass.frame.shared;
  const auto own = shared.own_rows.find(pass.frame.controlled.id());
  const auto centre =
      own == shared.own_rows.end() ? std::nullopt : own->second.table->position(own->second.row);
  for (const std::uint32_t number : numbers) {
    const SlotSource& source = pass.sources[number];
    float weight = source.types().empty() ? 1 : 0;
    for (const std::uint8_t type : source.types()) {
      weight = std::max(weight, shared.schema->types[type].priority);
    }
    slots_[number].priority += weight * closeness(source, centre, shared.schema->radius);
  }
}

}  // namespace orrery::server
