// Where each entity's row is. A slot is free, reserved for a spawn that is yet to apply, or alive.
// Freeing it raises its generation, which makes every handle to it stale.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "orrery/entity.hpp"
#include "storage/archetype.hpp"
#include "storage/paged.hpp"

namespace orrery::detail {

class EntityTable {
 public:
  /// The top bit of a handle is left to the placeholders of commands.
  static constexpr std::uint32_t last_generation = (std::uint32_t{1} << 31) - 1;

  [[nodiscard]] std::size_t alive_count() const { return alive_; }
  [[nodiscard]] std::size_t reserved_count() const { return reserved_; }

  /// Has no chunk unless the entity is alive.
  [[nodiscard]] Run find(Entity entity) const {
    const Slot& slot = slots_.get(entity.index());
    return {slot.generation == entity.generation() ? slot.chunk : nullptr, slot.row};
  }
  [[nodiscard]] bool alive(Entity entity) const { return find(entity).chunk != nullptr; }
  [[nodiscard]] bool reserved(Entity entity) const {
    const Slot& slot = slots_.get(entity.index());
    return slot.generation == entity.generation() && slot.reserved;
  }

  /// Takes the slot that was freed last, or else a new one.
  Entity reserve() {
    if (free_.empty()) {
      slots_.at(slot_count_).generation = 1;
      free_.push_back(slot_count_++);
    }
    const std::uint32_t index = free_.back();
    free_.pop_back();
    Slot& slot = slots_[index];
    slot.reserved = true;
    ++reserved_;
    return {index, slot.generation};
  }

  /// Gives a reserved entity its row, or a live one another.
  void place(Entity entity, Chunk& chunk, std::uint32_t row) {
    Slot& slot = slots_[entity.index()];
    reserved_ -= slot.reserved;
    alive_ += slot.reserved;
    slot = {.chunk = &chunk, .generation = slot.generation, .row = row & row_mask};
  }

  /// The entity is alive or reserved. A slot whose generations are used up is never given again.
  void free(Entity entity) {
    Slot& slot = slots_[entity.index()];
    --(slot.reserved ? reserved_ : alive_);
    slot = {.generation = slot.generation + 1};
    if (slot.generation <= last_generation) free_.push_back(entity.index());
  }

  /// A mark for finding repeats without a set. Returns whether the live entity had none. Marks are
  /// cleared before anything else moves a row.
  bool mark(Entity entity) {
    Slot& slot = slots_[entity.index()];
    const bool fresh = !slot.marked;
    slot.marked = true;
    return fresh;
  }
  void unmark(Entity entity) { slots_[entity.index()].marked = false; }
  [[nodiscard]] bool marked(Entity entity) const { return slots_.get(entity.index()).marked; }

  // For an image.

  /// With so many slots, all retired until they are claimed.
  explicit EntityTable(std::uint32_t slot_count = 0) : slot_count_(slot_count) {}
  [[nodiscard]] std::uint32_t slot_count() const { return slot_count_; }
  /// The last is given first.
  [[nodiscard]] std::span<const std::uint32_t> free_slots() const { return free_; }
  /// The slot's owner, or if it is free, its next.
  [[nodiscard]] Entity next_in(std::uint32_t index) const {
    return {index, slots_.get(index).generation};
  }
  /// Reserves this very handle. Returns false if its slot is taken, or it could not have been
  /// given.
  [[nodiscard]] bool claim(Entity entity) {
    if (entity.index() >= slot_count_ || entity.generation() - 1 >= last_generation) return false;
    Slot& slot = slots_.at(entity.index());
    if (slot.generation != 0) return false;
    slot = {.generation = entity.generation(), .reserved = true};
    ++reserved_;
    return true;
  }
  /// Puts it on the free list, to be given as it is.
  void unreserve(Entity entity) {
    slots_[entity.index()].reserved = false;
    --reserved_;
    free_.push_back(entity.index());
  }

  /// Ages a free slot, as if it had had that many owners.
  void skip_to_generation(std::uint32_t index, std::uint32_t generation) {
    slots_[index].generation = generation;
  }

 private:
  static constexpr std::uint32_t row_mask = (std::uint32_t{1} << 30) - 1;

  struct Slot {
    Chunk* chunk;
    std::uint32_t generation;
    std::uint32_t row : 30;
    std::uint32_t reserved : 1;
    std::uint32_t marked : 1;
  };

  Paged<Slot, 4096> slots_;
  std::uint32_t slot_count_;
  std::vector<std::uint32_t> free_;
  std::size_t alive_ = 0;
  std::size_t reserved_ = 0;
};

}  // namespace orrery::detail
