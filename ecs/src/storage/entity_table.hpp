// Where each entity's row is. A slot is free, reserved for a spawn that is yet to apply, or alive.
// Freeing it raises its generation, which makes every handle to it stale.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "orrery/detail/mapping.hpp"
#include "storage/archetype.hpp"
#include "storage/slot_set.hpp"

namespace orrery::detail {

class EntityTable {
 public:
  /// The top bit of a handle is left to the placeholders of commands.
  static constexpr std::uint32_t last_generation = (std::uint32_t{1} << 31) - 1;

  explicit EntityTable(const Storage& storage) : locator_{.storage = &storage} {}

  [[nodiscard]] Locator& locator() { return locator_; }
  [[nodiscard]] const Locator& locator() const { return locator_; }

  [[nodiscard]] std::size_t alive_count() const { return alive_; }
  [[nodiscard]] std::size_t reserved_count() const { return reserved_; }

  /// Has no chunk unless the entity is alive.
  [[nodiscard]] Run find(Entity entity) const {
    const Place place = locator_.locate(entity);
    return {static_cast<Chunk*>(const_cast<Block*>(place.block)), place.row};
  }
  [[nodiscard]] bool alive(Entity entity) const { return location_of(entity) > reserved_location; }
  [[nodiscard]] bool reserved(Entity entity) const {
    return location_of(entity) == reserved_location;
  }

  /// Takes the slot that was freed last, or else a new one.
  Entity reserve() {
    ++reserved_;
    return take(reserved_location);
  }
  /// The same, for a row that is there already.
  Entity spawn_at(const Chunk& chunk, std::uint32_t row) {
    ++alive_;
    return take(chunk.location_of(row));
  }
  /// Gives a reserved entity its row.
  void place(Entity entity, const Chunk& chunk, std::uint32_t row) {
    --reserved_;
    ++alive_;
    move(entity, chunk, row);
  }
  void move(Entity entity, const Chunk& chunk, std::uint32_t row) {
    slot_of(entity).location = chunk.location_of(row);
  }

  /// The entity is alive or reserved. A slot whose generations are used up is never given again.
  void free(Entity entity) {
    Slot& slot = slot_of(entity);
    slot.location == reserved_location ? --reserved_ : --alive_;
    slot = {entity.generation() + 1, free_location};
    if (entity.generation() != last_generation) free_.push_back(entity.index());
  }

  /// A mark for finding repeats without a set. Returns whether the live entity had none.
  bool mark(Entity entity) {
    if (marked(entity)) return false;
    marks_.insert(entity.index());
    return true;
  }
  void unmark(Entity entity) { marks_.erase(entity.index()); }
  [[nodiscard]] bool marked(Entity entity) const { return marks_.contains(entity.index()); }

  // For an image.

  /// Forgets all, and leaves so many slots, which are retired until they are claimed.
  void reset(std::uint32_t slot_count) {
    memory_ = {};
    locator_.slot_count = 0;
    add_slots(slot_count);
    free_.clear();
    alive_ = reserved_ = 0;
  }
  [[nodiscard]] std::uint32_t slot_count() const { return locator_.slot_count; }
  /// The last is given first.
  [[nodiscard]] std::span<const std::uint32_t> free_slots() const { return free_; }
  /// The slot's owner, or if it is free, its next.
  [[nodiscard]] Entity next_in(std::uint32_t index) const {
    return {index, locator_.slots[index].generation};
  }
  /// Reserves this very handle. Returns false if its slot is taken, or it could not have been
  /// given.
  [[nodiscard]] bool claim(Entity entity) {
    if (entity.index() >= slot_count() || entity.generation() - 1 >= last_generation) return false;
    if (slot_of(entity).generation != 0) return false;
    slot_of(entity) = {entity.generation(), reserved_location};
    ++reserved_;
    return true;
  }
  /// Puts it on the free list, to be given as it is.
  void unreserve(Entity entity) {
    slot_of(entity).location = free_location;
    --reserved_;
    free_.push_back(entity.index());
  }

  /// Ages a free slot, as if it had had that many owners.
  void skip_to_generation(std::uint32_t index, std::uint32_t generation) {
    locator_.slots[index].generation = generation;
  }

 private:
  static constexpr std::uint32_t free_location = 0;
  static constexpr std::uint32_t reserved_location = 1;

  [[nodiscard]] Slot& slot_of(Entity entity) { return locator_.slots[entity.index()]; }
  [[nodiscard]] std::uint32_t location_of(Entity entity) const {
    if (entity.index() >= slot_count()) return free_location;
    const Slot slot = locator_.slots[entity.index()];
    return slot.generation == entity.generation() ? slot.location : free_location;
  }

  void add_slots(std::uint32_t count) {
    memory_.extend(count * sizeof(Slot));
    locator_.slots = reinterpret_cast<Slot*>(memory_.bytes().data());
    locator_.slot_count += count;
  }

  Entity take(std::uint32_t location) {
    if (free_.empty()) {
      const std::uint32_t index = slot_count();
      add_slots(1);
      locator_.slots[index] = {1, location};
      return {index, 1};
    }
    const std::uint32_t index = free_.back();
    free_.pop_back();
    Slot& slot = locator_.slots[index];
    slot.location = location;
    return {index, slot.generation};
  }

  Locator locator_;
  Mapping memory_;
  std::vector<std::uint32_t> free_;
  SlotSet marks_;
  std::size_t alive_ = 0;
  std::size_t reserved_ = 0;
};

}  // namespace orrery::detail
