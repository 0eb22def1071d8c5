// The links of one relation. Each is in its source's list and in its target's, both in the order
// in which the links were made, and in a hash chain for finding a pair. So adding, finding and
// removing one take constant time, however many either end has.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "orrery/relations.hpp"
#include "storage/paged.hpp"
#include "storage/record_pool.hpp"

namespace orrery::detail {

struct RelationEntry {
  struct Neighbours {
    RelationEntry* previous;
    RelationEntry* next;
  };

  Entity source;
  Entity target;
  /// By direction.
  std::array<Neighbours, 2> lists;
  RelationEntry* chained;

  [[nodiscard]] Entity end(Direction direction) const {
    return direction == Direction::outgoing ? source : target;
  }
  [[nodiscard]] Neighbours& in(Direction direction) {
    return lists[static_cast<std::size_t>(direction)];
  }
  [[nodiscard]] void* record() { return RecordPool<RelationEntry>::record_of(*this); }
};

class RelationStore {
 public:
  explicit RelationStore(const Type& type) : type_(type), pool_(type.layout()), buckets_(16) {}
  RelationStore(const RelationStore&) = delete;
  RelationStore& operator=(const RelationStore&) = delete;
  ~RelationStore();

  [[nodiscard]] const Type& type() const { return type_; }
  [[nodiscard]] std::size_t size() const { return size_; }

  /// These take any handle: a stale one has no links.
  [[nodiscard]] RelationEntry* find(Entity source, Entity target) const;
  [[nodiscard]] RelationEntry* first(Entity entity, Direction direction) const {
    RelationEntry* const entry = list_of(entity, direction).first;
    return entry != nullptr && entry->end(direction) == entity ? entry : nullptr;
  }
  [[nodiscard]] std::size_t count(Entity entity, Direction direction) const {
    return first(entity, direction) == nullptr ? 0 : list_of(entity, direction).count;
  }

  /// For a live entity. It does not touch the links themselves.
  [[nodiscard]] bool has_targets(Entity source) const {
    return (sources_.get(source.index() / 64) >> source.index() % 64 & 1) != 0;
  }

  /// `visit` may erase the link that it is given.
  template <class Visit>
  void each_of(Entity entity, Direction direction, Visit visit) const {
    for (RelationEntry* next = first(entity, direction); next != nullptr;) {
      RelationEntry& entry = *next;
      next = entry.in(direction).next;
      visit(entry);
    }
  }
  /// In no order that means anything.
  template <class Visit>
  void each(Visit visit) const {
    for (RelationEntry* next : buckets_) {
      while (next != nullptr) visit(*std::exchange(next, next->chained));
    }
  }

  /// The pair must not be linked yet.
  RelationEntry& insert(Entity source, Entity target, const void* record);
  void erase(RelationEntry& entry);

 private:
  struct List {
    RelationEntry* first;
    RelationEntry* last;
    std::uint32_t count;
  };

  [[nodiscard]] const List& list_of(Entity entity, Direction direction) const {
    return lists_[static_cast<std::size_t>(direction)].get(entity.index());
  }
  List& list_for(const RelationEntry& entry, Direction direction) {
    return lists_[static_cast<std::size_t>(direction)].at(entry.end(direction).index());
  }
  [[nodiscard]] std::size_t bucket_of(Entity source, Entity target) const;
  void chain(RelationEntry& entry);

  const Type& type_;
  RecordPool<RelationEntry> pool_;
  std::array<Paged<List, 256>, 2> lists_;
  /// A bit for each slot that has a target. Filters test every row, and these stay in the cache.
  Paged<std::uint64_t, 256> sources_;
  std::vector<RelationEntry*> buckets_;
  std::size_t size_ = 0;
};

}  // namespace orrery::detail
