#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "orrery/detail/mapped_buffer.hpp"
#include "storage/archetype.hpp"
#include "storage/slot_bitset.hpp"

namespace orrery::detail {

/// Allocates entity handles, and maps each to its row. A slot is free, reserved for a spawn that
/// has not applied yet, or alive. Freeing a slot raises its generation, which makes every handle to
/// it stale.
class EntityIndex {
 public:
  /// A generation has 31 bits, because the top bit of a handle marks the placeholders of commands.
  static constexpr std::uint32_t last_generation = (std::uint32_t{1} << 31) - 1;

  explicit EntityIndex(const Storage& storage) : locator_{.storage = &storage} {}

  [[nodiscard]] EntityLocator& locator() { return locator_; }
  [[nodiscard]] const EntityLocator& locator() const { return locator_; }

  [[nodiscard]] std::size_t alive_count() const { return alive_; }
  [[nodiscard]] std::size_t reserved_count() const { return reserved_; }
  /// The number that count against the limit on entities: the live ones, and the held ones.
  [[nodiscard]] std::size_t occupied_count() const { return alive_ + held_count_; }

  /// Returns the entity's row, whose chunk is null unless the entity is alive.
  [[nodiscard]] RowRange find(Entity entity) const {
    const EntityLocation location = locator_.locate(entity);
    return {static_cast<Chunk*>(const_cast<ChunkHeader*>(location.chunk)), location.row};
  }
  [[nodiscard]] bool alive(Entity entity) const {
    return locator_.global_row_of(entity) > reserved_marker;
  }
  [[nodiscard]] bool reserved(Entity entity) const {
    return locator_.global_row_of(entity) == reserved_marker;
  }

  /// Reserves a handle, in the most recently freed slot or else in a new one.
  Entity reserve() {
    ++reserved_;
    return take(reserved_marker);
  }
  /// Allocates a handle as `reserve` does, and makes it alive in an existing row.
  Entity spawn_at(const Chunk& chunk, std::uint32_t row) {
    ++alive_;
    return take(chunk.global_row_of(row));
  }
  /// Gives a reserved entity its row.
  void place(Entity entity, const Chunk& chunk, std::uint32_t row) {
    --reserved_;
    ++alive_;
    move(entity, chunk, row);
  }
  void move(Entity entity, const Chunk& chunk, std::uint32_t row) {
    slot_of(entity).global_row = chunk.global_row_of(row);
  }
  /// Points `entity` at the row that `owner` has now.
  void move_to_row_of(Entity entity, Entity owner) {
    slot_of(entity).global_row = slot_of(owner).global_row;
  }

  /// Frees a live or reserved entity's slot. A slot whose generations are used up is never reused.
  void free(Entity entity) {
    EntitySlot& slot = slot_of(entity);
    slot.global_row == reserved_marker ? --reserved_ : --alive_;
    slot = {entity.generation() + 1, free_marker};
    if (entity.generation() != last_generation) free_.push_back(entity.index());
  }

  // The next functions are for an UndoLog.

  /// Makes a live or reserved entity look dead, but keeps its slot.
  void hide(Entity entity) {
    std::exchange(slot_of(entity).global_row, free_marker) == reserved_marker ? --reserved_
                                                                              : --alive_;
  }
  /// Makes a hidden entity reserved.
  void unhide(Entity entity) {
    slot_of(entity).global_row = reserved_marker;
    ++reserved_;
  }
  /// Makes a live entity reserved.
  void unplace(Entity entity) {
    hide(entity);
    unhide(entity);
  }
  /// Undoes a `reserve` that added a slot.
  void drop_last_slot() {
    --reserved_;
    locator_.slots[--locator_.slot_count] = {};
    memory_.shrink(sizeof(EntitySlot));
  }

  /// A held entity is in transit to another world. Its slot stays hidden after its despawn.
  void set_held(Entity entity, bool held) {
    held ? held_.insert(entity.index()) : static_cast<void>(held_.erase(entity.index()));
    held ? ++held_count_ : --held_count_;
  }
  [[nodiscard]] bool held(Entity entity) const {
    return held_count_ != 0 && entity.index() < slot_count() && held_.contains(entity.index()) &&
           handle_at(entity.index()) == entity;
  }

  /// Marks a live entity, so that callers can find duplicates without a set. Returns whether it was
  /// unmarked.
  bool mark(Entity entity) {
    if (marked(entity)) return false;
    marks_.insert(entity.index());
    return true;
  }
  void unmark(Entity entity) { marks_.erase(entity.index()); }
  [[nodiscard]] bool marked(Entity entity) const { return marks_.contains(entity.index()); }

  // The next functions are for saving and restoring an image.

  /// Takes an empty buffer for the slots to grow into, unless there are slots already.
  void adopt(MappedBuffer memory) {
    if (slot_count() == 0) memory_ = std::move(memory);
  }
  /// Forgets all entities, and makes `slot_count` slots, which stay unusable until `claim` takes
  /// them.
  void reset(std::uint32_t slot_count) {
    if (!memory_.bytes().empty()) memory_ = {};
    // A slot is read before it is written, which would fault its page in twice, and as small pages.
    memory_.reserve(slot_count * sizeof(EntitySlot));
    locator_.slot_count = 0;
    add_slots(slot_count);
    free_.clear();
    alive_ = reserved_ = 0;
  }
  [[nodiscard]] std::uint32_t slot_count() const { return locator_.slot_count; }
  /// The free list, whose last slot is reused first.
  [[nodiscard]] std::span<const std::uint32_t> free_slots() const { return free_; }
  /// Returns the handle of the slot's entity or, if the slot is free, the handle that it will give
  /// next.
  [[nodiscard]] Entity handle_at(std::uint32_t index) const {
    return {index, locator_.slots[index].generation};
  }
  /// Reserves exactly this handle. Returns false if its slot is taken, or its index or generation
  /// is out of range.
  [[nodiscard]] bool claim(Entity entity) {
    if (!claim_slot({locator_.slots, slot_count()}, entity, reserved_marker)) return false;
    ++reserved_;
    return true;
  }
  /// Claims the handles that the rows hold, and makes them alive there.
  [[nodiscard]] bool claim_rows(RowRange rows) {
    constexpr std::uint32_t page_rows = EntityLocator::rows_per_page;
    const std::span<EntitySlot> slots(locator_.slots, slot_count());
    const Entity* const entities = rows.chunk->entities();
    for (std::uint32_t row = rows.row; row < rows.row + rows.count;) {
      const std::uint32_t end = std::min(rows.row + rows.count, (row / page_rows + 1) * page_rows);
      for (std::uint32_t global_row = rows.chunk->global_row_of(row); row < end; ++row) {
        if (!claim_slot(slots, entities[row], global_row++)) return false;
      }
    }
    alive_ += rows.count;
    return true;
  }
  /// Puts a reserved handle on the free list without raising its generation, so that a later spawn
  /// gets that handle.
  void unreserve(Entity entity) {
    slot_of(entity).global_row = free_marker;
    --reserved_;
    free_.push_back(entity.index());
  }

  /// Sets a free slot's generation, as if the slot had been reused that often.
  void skip_to_generation(std::uint32_t index, std::uint32_t generation) {
    locator_.slots[index].generation = generation;
  }

 private:
  static constexpr std::uint32_t free_marker = 0;
  static constexpr std::uint32_t reserved_marker = 1;

  [[nodiscard]] EntitySlot& slot_of(Entity entity) { return locator_.slots[entity.index()]; }

  static bool claim_slot(std::span<EntitySlot> slots, Entity entity, std::uint32_t global_row) {
    if (entity.index() >= slots.size() || entity.generation() - 1 >= last_generation) return false;
    if (slots[entity.index()].generation != 0) return false;
    slots[entity.index()] = {entity.generation(), global_row};
    return true;
  }

  void add_slots(std::uint32_t count) {
    memory_.extend(count * sizeof(EntitySlot));
    locator_.slots = reinterpret_cast<EntitySlot*>(memory_.bytes().data());
    locator_.slot_count += count;
  }

  Entity take(std::uint32_t global_row) {
    if (free_.empty()) {
      const std::uint32_t index = slot_count();
      add_slots(1);
      locator_.slots[index] = {1, global_row};
      return {index, 1};
    }
    const std::uint32_t index = free_.back();
    free_.pop_back();
    EntitySlot& slot = locator_.slots[index];
    slot.global_row = global_row;
    return {index, slot.generation};
  }

  EntityLocator locator_;
  MappedBuffer memory_;
  std::vector<std::uint32_t> free_;
  SlotBitset marks_;
  SlotBitset held_;
  std::size_t alive_ = 0;
  std::size_t held_count_ = 0;
  std::size_t reserved_ = 0;
};

}  // namespace orrery::detail
