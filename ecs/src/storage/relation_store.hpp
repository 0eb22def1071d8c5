#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "orrery/relations.hpp"
#include "storage/record_pool.hpp"
#include "storage/slot_bitset.hpp"

namespace orrery::detail {

/// The header of one link, which is followed in memory by the link's value.
struct RelationEntry {
  /// The link's neighbours in one doubly linked list.
  struct Neighbours {
    RelationEntry* previous;
    RelationEntry* next;
  };

  Entity source;
  Entity target;
  /// The link's sequence number, which gives the order of creation.
  std::uint64_t number;
  /// The link's position in its source's list and in its target's, indexed by Direction.
  std::array<Neighbours, 2> lists;
  RelationEntry* next_in_bucket;
  /// Whether a WriteDigest has the link on loan.
  bool borrowed = false;

  [[nodiscard]] Entity end(Direction direction) const {
    return direction == Direction::outgoing ? source : target;
  }
  [[nodiscard]] Entity other_end(Direction direction) const {
    return direction == Direction::outgoing ? target : source;
  }
  [[nodiscard]] Neighbours& neighbours(Direction direction) {
    return lists[static_cast<std::size_t>(direction)];
  }
  [[nodiscard]] void* record() { return RecordPool<RelationEntry>::record_of(*this); }
};

/// Stores the links of one relation. Each link is in its source's list and in its target's, both in
/// order of creation, and in a hash table for finding a pair. Adding, finding and removing a link
/// therefore take constant time, however many links either end has.
class RelationStore {
 public:
  explicit RelationStore(const Type& type) : type_(type), pool_(type.layout()), buckets_(16) {}
  RelationStore(const RelationStore&) = delete;
  RelationStore& operator=(const RelationStore&) = delete;
  ~RelationStore();

  [[nodiscard]] const Type& type() const { return type_; }
  [[nodiscard]] std::size_t size() const { return size_; }
  /// The number of entities that are the source of a link.
  [[nodiscard]] std::size_t sources() const { return sources_; }

  /// The look-ups accept any handle. A stale handle has no links.
  [[nodiscard]] RelationEntry* find(Entity source, Entity target) const;
  [[nodiscard]] RelationEntry* first(Entity entity, Direction direction) const {
    return list_of(entity, direction).first;
  }
  [[nodiscard]] RawLink first_link(Entity entity, Direction direction) const;
  [[nodiscard]] std::size_t count(Entity entity, Direction direction) const {
    return list_of(entity, direction).count;
  }

  /// Returns the slots of the entities that have at least one link in this direction.
  [[nodiscard]] const SlotBitset& linked(Direction direction) const {
    return linked_[static_cast<std::size_t>(direction)];
  }

  /// `visit` may erase the link that it is given.
  template <class Visit>
  void each_of(Entity entity, Direction direction, Visit visit) const {
    for (RelationEntry* next = first(entity, direction); next != nullptr;) {
      RelationEntry& entry = *next;
      next = entry.neighbours(direction).next;
      visit(entry);
    }
  }
  /// Visits every link, in unspecified order.
  template <class Visit>
  void each(Visit visit) const {
    for (RelationEntry* next : buckets_) {
      while (next != nullptr) visit(*std::exchange(next, next->next_in_bucket));
    }
  }

  /// The pair must not be linked yet.
  RelationEntry& insert(Entity source, Entity target, const void* record);
  void erase(RelationEntry& entry) {
    unlink(entry);
    destroy(entry);
  }
  /// Hides a link until it is linked again or destroyed. It remembers its neighbours.
  void unlink(RelationEntry& entry);
  /// Puts a link between its neighbours, which must be adjacent.
  void link(RelationEntry& entry);
  void destroy(RelationEntry& unlinked) { pool_.destroy(unlinked); }

 private:
  /// One entity's links in one direction. It caches the other end of the first link, so that asking
  /// for one target misses the CPU cache only once.
  struct alignas(32) List {
    RelationEntry* first;
    RelationEntry* last;
    Entity other_end_of_first;
    std::uint32_t owner_generation;
    std::uint32_t count;
  };

  [[nodiscard]] const List& list_of(Entity entity, Direction direction) const {
    static constexpr List empty{};
    if (!linked(direction).contains(entity.index())) return empty;
    const List& list = lists_[static_cast<std::size_t>(direction)].get(entity.index());
    return list.owner_generation == entity.generation() ? list : empty;
  }
  List& list_for(const RelationEntry& entry, Direction direction) {
    return lists_[static_cast<std::size_t>(direction)].at(entry.end(direction).index());
  }
  [[nodiscard]] std::size_t bucket_of(Entity source, Entity target) const;
  void add_to_bucket(RelationEntry& entry);

  const Type& type_;
  RecordPool<RelationEntry> pool_;
  std::array<PagedArray<List, 256>, 2> lists_;
  std::array<SlotBitset, 2> linked_;
  std::vector<RelationEntry*> buckets_;
  std::size_t size_ = 0;
  std::size_t sources_ = 0;
  std::uint64_t next_number_ = 0;
};

}  // namespace orrery::detail
